// Dropping videos and folders: a row for each video, a few at a time, each failing or finishing on its own.
import { chosen, dropped, footage } from "./folders.js";
import { complain, post } from "./page.js";
import { Transfer } from "./transfer.js";

const AT_ONCE = 2;
const known = JSON.parse(document.getElementById("upload-row")?.dataset.known ?? "{}");
const paused = new Map(); // by form, purpose and fingerprint
const waiting = [];
let busy = 0;

const keyOf = (form, fingerprint) => [form.action, form.dataset.purpose, fingerprint].join(" ");

/** A rate that is given for one of a `group` serves all in it that lack one. */
function track(transfer, group) {
  group.members.push(transfer);
  transfer.addEventListener("rate", ({ detail }) => {
    group.fps = detail;
    for (const each of group.members.filter(({ needsRate }) => needsRate)) queue(each, () => each.giveRate(detail));
  });
  transfer.addEventListener("stored", ({ detail }) => {
    document.body.dispatchEvent(new Event("uploaded"));
    if ("opens" in transfer.form.dataset) setTimeout(() => busy || location.assign(`/scenes/${detail.scene}`));
  });
  return transfer;
}

function add(form, entries) {
  const found = footage(entries, known);
  if (!found.length) complain("There are no videos in that, and no folders of pictures.");
  const group = { members: [] };
  const fps = document.getElementById("fps")?.value ?? "";
  const batch = found.map((item) => ({ item, transfer: track(transferOf(form, item), group) }));
  const begun = begin(form, batch.filter(({ transfer }) => !transfer.url), fps);
  for (const { item, transfer } of batch) {
    const send = async () => {
      await begun;
      await transfer.send(item, fps);
      if (transfer.needsRate && group.fps) await transfer.giveRate(group.fps);
    };
    transfer.addEventListener("resume", () => queue(transfer, send));
    queue(transfer, send);
  }
}

function addChosen(form) {
  for (const input of form.querySelectorAll("input[type=file]")) {
    if (input.files.length) add(form, chosen(input));
    input.value = "";
  }
}

/** A file that was left unfinished before a reload takes over its earlier upload, and its row. */
function transferOf(form, { name, fingerprint }) {
  const transfer = new Transfer(form, name);
  const earlier = paused.get(keyOf(form, fingerprint));
  paused.delete(keyOf(form, fingerprint));
  if (earlier && !earlier.cancelled) transfer.url = earlier.url;
  earlier?.row.remove();
  return transfer;
}

/** Tells the server of a whole batch before any of it is sent, so that after a reload it lists the files that waited. */
async function begin(form, batch, fps) {
  if (!batch.length) return;
  const files = batch.map(({ item: { name, fingerprint, length } }) => ({ filename: name, fingerprint, length }));
  const answer = await post(form.action, { files: JSON.stringify(files), purpose: form.dataset.purpose, fps });
  for (const [index, { transfer }] of batch.entries()) {
    transfer.url = answer?.urls[index] ?? null;
    if (transfer.cancelled) transfer.cancel();
  }
}

function queue(transfer, work) {
  transfer.show("sending", transfer.name);
  waiting.push(async () => transfer.cancelled || work());
  next();
}

function next() {
  while (busy < AT_ONCE && waiting.length) {
    busy += 1;
    waiting.shift()().finally(() => {
      busy -= 1;
      next();
    });
  }
}

function listUnfinished(form) {
  const group = { members: [] };
  for (const upload of known.unfinished) {
    if (upload.endpoint !== form.getAttribute("action") || upload.purpose !== form.dataset.purpose) continue;
    const transfer = Object.assign(track(new Transfer(form, upload.name), group), { url: upload.url });
    if (upload.offset === upload.length) transfer.settle(upload);
    else {
      const share = Math.floor((100 * upload.offset) / upload.length);
      const standing = upload.offset ? `${share}% has arrived. Add it again, and it goes on from there.` : "none of it has arrived. Add it again.";
      transfer.show("paused", `${upload.name}: ${standing}`, "warning");
      paused.set(keyOf(form, upload.fingerprint), transfer);
    }
  }
}

for (const form of document.querySelectorAll(".uploader")) {
  const zone = form.querySelector(".dropzone");
  form.addEventListener("change", () => addChosen(form));
  const section = form.closest("section");
  section.addEventListener("dragover", () => zone.classList.add("over"));
  section.addEventListener("dragleave", () => zone.classList.remove("over"));
  section.addEventListener("drop", ({ dataTransfer }) => {
    zone.classList.remove("over");
    dropped(dataTransfer).then((entries) => add(form, entries), () => complain("That folder can't be read."));
  });
  listUnfinished(form);
  addChosen(form); // on a slow link, files can be chosen before this script has loaded
}

// Left alone, the browser opens a file that misses its target, and the page goes with every upload on it.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
addEventListener("beforeunload", (event) => busy && event.preventDefault());

// Fit and Score wait for the uploads, or they would cover only part of the footage.
document.addEventListener("htmx:confirm", (event) => {
  const button = event.target.querySelector(":scope > [data-after-uploads]");
  if (!button || !busy) return;
  event.preventDefault();
  complain("Footage is still uploading. Press that again when it has finished.");
});
