// Dropping videos and folders: a row for each video, a few at a time, each failing or finishing on its own.
import { chosen, dropped, footage } from "./folders.js";
import { complain } from "./page.js";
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
  const [found, group] = [footage(entries, known), { members: [] }];
  if (!found.length) complain("There are no videos in that, and no folders of pictures.");
  const fps = document.getElementById("fps")?.value ?? "";
  for (const item of found) {
    const transfer = track(new Transfer(form, item.name), group);
    const earlier = paused.get(keyOf(form, item.fingerprint));
    paused.delete(keyOf(form, item.fingerprint));
    if (earlier && !earlier.cancelled) transfer.url = earlier.url;
    earlier?.row.remove();
    const send = async () => {
      await transfer.send(item, fps);
      if (transfer.needsRate && group.fps) await transfer.giveRate(group.fps);
    };
    transfer.addEventListener("resume", () => queue(transfer, send));
    queue(transfer, send);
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
      transfer.show("paused", `${upload.name}: ${share}% has arrived. Add it again, and it goes on from there.`, "warning");
      paused.set(keyOf(form, upload.fingerprint), transfer);
    }
  }
}

for (const form of document.querySelectorAll(".uploader")) {
  const zone = form.querySelector(".dropzone");
  form.addEventListener("change", ({ target }) => {
    add(form, chosen(target));
    target.value = "";
  });
  const section = form.closest("section");
  section.addEventListener("dragover", () => zone.classList.add("over"));
  section.addEventListener("dragleave", () => zone.classList.remove("over"));
  section.addEventListener("drop", ({ dataTransfer }) => {
    zone.classList.remove("over");
    dropped(dataTransfer).then((entries) => add(form, entries), () => complain("That folder can't be read."));
  });
  listUnfinished(form);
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
