// Giving verdicts and undoing them, in a list or on an alarm's page. saving.js says what a change is.
import { onKey } from "./keys.js";
import { complain } from "./page.js";
import { goTo, isLeaving, save, stay } from "./saving.js";
import { tabStore } from "./storage.js";

const KEYS = { confirmed: ["c", "1"], normal: ["n", "2"], unsure: ["u", "3"] };
const REMEMBERED = 50;
const DOUBLE_CLICK_MS = 500;
const TOAST_MS = 6000;
const TOO_EARLY = "A key was pressed before the next alarm was shown, and judged nothing.";
const toast = document.getElementById("toast");
let returnTo = () => false;
let pressedEarly = false;
let lastClick = { name: null, time: 0 };
let dismissal;

/** Each step is { key, url, changes }, with the changes that undo one press. */
const undoSteps = () => tabStore.get("undo") ?? [];

/**
 * Binds the keys. `give` takes a verdict. `showAgain` takes the ids of alarms whose verdicts have been undone,
 * makes them what the next key acts on, and returns false if they are not on this page.
 */
export function onVerdictKeys(meaning, give, showAgain) {
  for (const [verdict, keys] of Object.entries(KEYS)) {
    onKey(keys, `Mark ${meaning} ${verdict}`, ({ repeat }) => {
      if (repeat) return;
      if (!isLeaving()) return give(verdict);
      pressedEarly = true;
      say("");
    });
  }
  onKey(["z"], "Undo the last verdict", ({ repeat }) => repeat || undo());
  returnTo = showAgain;
  const undone = tabStore.take("undone");
  if (undone) returnTo(undone);
}

/** Says whether this click only completes a double click. Not every phone counts taps in `detail`. */
export function isSecondClick(event, name) {
  const isQuick = lastClick.name === name && event.timeStamp - lastClick.time < DOUBLE_CLICK_MS;
  lastClick = { name, time: event.timeStamp };
  return event.detail > 1 || isQuick;
}

export async function judge(changes) {
  stay();
  pressedEarly = false;
  const step = { key: Math.random(), url: location.href, changes: changes.map(opposite) };
  tabStore.set("undo", [...undoSteps(), step].slice(-REMEMBERED));
  const { declined, unsaved } = await save(changes);
  forget(step, declined);
  const count = changes.length - declined.length - unsaved.length;
  const { verdict } = changes[0];
  if (!count) toast.hidden = true;
  else if (!verdict) say("Took your verdict back.");
  else say(count === 1 ? `Marked ${verdict}.` : `Marked ${count} alarms ${verdict}.`);
}

function opposite({ id, verdict, was, leaves }) {
  return verdict ? { id, verdict: was, was: verdict, undo: true } : { id, verdict: was, was: leaves };
}

/** Takes changes that were never made out of their step. */
function forget({ key }, changes) {
  const steps = undoSteps();
  const step = steps.find((each) => each.key === key);
  if (!step) return;
  step.changes = step.changes.filter(({ id }) => !changes.some((change) => change.id === id));
  tabStore.set("undo", steps.filter((each) => each.changes.length));
}

async function undo() {
  const steps = undoSteps();
  const step = steps.pop();
  if (!step) return complain("There is no verdict to undo.");
  tabStore.set("undo", steps);
  stay();
  pressedEarly = false;
  const saving = save(step.changes);
  const ids = step.changes.map(({ id }) => id);
  const isHere = returnTo(ids);
  tabStore.set("undone", isHere ? null : ids);
  if (!isHere) goTo(step.url.split("#")[0]);
  const { declined, unsaved } = await saving;
  if (declined.length + unsaved.length < ids.length) say("Undone.");
  if (!isLeaving()) tabStore.set("undone", null);
}

function say(message) {
  const text = pressedEarly ? `${message} ${TOO_EARLY}`.trim() : message;
  tabStore.set("said", isLeaving() ? text : null); // for the next page to repeat
  toast.querySelector("span").textContent = text;
  toast.querySelector("button").hidden = !undoSteps().length;
  toast.hidden = false;
  clearTimeout(dismissal);
  dismissal = setTimeout(() => (toast.hidden = true), TOAST_MS);
}

toast.querySelector("button").addEventListener("click", (event) => isSecondClick(event, "undo") || undo());
const said = tabStore.take("said");
if (said) say(said);
