// Giving verdicts and taking them back. A change is { id, verdict, was }, where `was` is what the user saw.
import { onKey } from "./keys.js";
import { refresh } from "./live.js";
import { complain, post } from "./page.js";

const KEYS = { confirmed: ["c", "1"], normal: ["n", "2"], unsure: ["u", "3"] };
const REMEMBERED = 50;
const toast = document.getElementById("toast");
const question = document.getElementById("conflict");
let busy = false;
let dismissal;

const history = () => JSON.parse(sessionStorage.verdicts ?? "[]");

export function onVerdictKeys(meaning, action) {
  for (const [verdict, keys] of Object.entries(KEYS)) {
    onKey(keys, `Mark ${meaning} ${verdict}`, ({ repeat }) => repeat || action(verdict));
  }
  onKey(["z"], "Undo the last verdict", ({ repeat }) => repeat || undo());
}

/** Whether every change was made. With `next`, goes there if so. */
export async function judge(changes, next) {
  const made = await send(changes);
  if (made.length) sessionStorage.verdicts = JSON.stringify([...history(), { made, url: location.href }].slice(-REMEMBERED));
  const whole = made.length === changes.length;
  const count = made.length === 1 ? "" : ` ${made.length} alarms`;
  const done = made.length && (made[0].verdict ? `Marked${count} ${made[0].verdict}.` : "Took the verdict back.");
  await conclude(done, whole && next);
  return whole;
}

async function undo() {
  const last = history().at(-1);
  if (!last) return complain("There is no verdict to undo.");
  const made = await send(last.made.map(({ id, verdict, was }) => ({ id, verdict: was, was: verdict })));
  if (made.length || question.returnValue === "keep") sessionStorage.verdicts = JSON.stringify(history().slice(0, -1));
  await conclude(made.length && "Undone.", made.length && new URL(last.url).pathname !== location.pathname && last.url);
}

async function conclude(message, next) {
  if (!next) {
    if (message) say(message);
    return refresh();
  }
  busy = true; // or a second key press would judge this alarm again while the next one loads
  sessionStorage.said = message;
  location.assign(next);
}

async function send(changes) {
  if (busy) return [];
  busy = true;
  question.returnValue = "";
  const answer = await post(toast.dataset.url, { verdicts: JSON.stringify(changes) });
  busy = false;
  if (!answer) return [];
  const theirs = new Map(answer.conflicts.map(({ id, now }) => [id, now]));
  const made = changes.filter(({ id }) => !theirs.has(id));
  if (!theirs.size || !(await overrule(answer.conflicts))) return made;
  const again = changes.filter(({ id }) => theirs.has(id)).map((change) => ({ ...change, was: theirs.get(change.id) }));
  return [...made, ...(await send(again))];
}

function overrule([first, ...others]) {
  question.querySelector("p").textContent = first.detail + (others.length ? ` ${others.length} more have changed too.` : "");
  question.showModal();
  return new Promise((resolve) => question.addEventListener("close", () => resolve(question.returnValue === "replace"), { once: true }));
}

function say(message) {
  toast.querySelector("span").textContent = message;
  toast.querySelector("button").hidden = !history().length;
  toast.hidden = false;
  clearTimeout(dismissal);
  dismissal = setTimeout(() => (toast.hidden = true), 6000);
}

toast.querySelector("button").addEventListener("click", undo);
addEventListener("pageshow", () => (busy = false));
if (sessionStorage.said) say(sessionStorage.said);
sessionStorage.removeItem("said");
