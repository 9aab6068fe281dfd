// A list of alarms: a selection, and what can be done to it or to the alarm under the cursor.
import { cursor, cursorWasUsed, ids, moveDown, moveUp, point, pointAfter, rows, turnPage } from "./cursor.js";
import { onKey } from "./keys.js";
import { refresh, refreshWith } from "./live.js";
import { complain, post } from "./page.js";
import { goTo, pendingChange, shownVerdict } from "./saving.js";
import { judge, onVerdictKeys } from "./verdicts.js";
import "./loops.js";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const ticked = () => all(".alarm:has(> input:checked)");
const bar = () => document.getElementById("bulk");
const verdictOf = (alarm) => shownVerdict(+alarm.dataset.id, alarm.querySelector(".standing").dataset.verdict);
let hasSelected = false;

// Once someone is working in the list, its rows must not move under their keys: only badges and counts follow.
refreshWith(() => (hasSelected || cursorWasUsed()) && { ids: ids(rows()) });

function tick(alarms, on = !alarms.every((alarm) => ticked().includes(alarm))) {
  for (const box of alarms.flatMap((alarm) => all(":scope > input", alarm))) box.checked = on;
  showSelection();
}

function showSelection() {
  if (!bar()) return;
  const count = ticked().length;
  hasSelected = true;
  bar().querySelector("output").textContent = count ? `${count} selected` : "Select all";
  Object.assign(bar().querySelector("input"), { checked: count > 0, indeterminate: count > 0 && count < rows().length });
  for (const control of all("button, select", bar())) control.disabled = !count;
}

/** Makes each row's badge show the verdict that was last given, saved or not. */
function showVerdicts() {
  for (const alarm of rows()) {
    const standing = alarm.querySelector(".standing");
    const verdict = verdictOf(alarm);
    const badge = standing.querySelector(".confirmed, .normal, .unsure");
    standing.classList.toggle("saving", Boolean(pendingChange(+alarm.dataset.id)));
    if (badge?.classList.contains(verdict)) continue;
    badge?.remove();
    if (!verdict) continue;
    const textContent = verdict[0].toUpperCase() + verdict.slice(1);
    standing.prepend(Object.assign(document.createElement("span"), { className: `badge ${verdict}`, textContent }));
  }
}

const chosen = () => (ticked().length ? ticked() : all(".alarm[aria-current]:has(> input)"));

function give(verdict) {
  const alarms = chosen();
  if (!alarms.length) return complain(cursor() ? "Judging this alarm takes a reviewer of its team." : "No alarm is under the cursor. Move it with j and k.");
  const isSelection = ticked().length > 0;
  judge(alarms.map((alarm) => ({ id: +alarm.dataset.id, verdict, was: verdictOf(alarm) })));
  tick(alarms, false);
  pointAfter(alarms.at(-1));
  if (!isSelection) turnPage();
}

function showAgain(undone) {
  const alarms = rows().filter((alarm) => undone.includes(+alarm.dataset.id));
  if (!alarms.length) return false;
  tick(rows(), false);
  if (alarms.length > 1) tick(alarms, true);
  point(alarms[0]);
  return true;
}

async function teach() {
  const answer = chosen().length && (await post(bar().dataset.teach, { alarms: JSON.stringify(ids(chosen())) }));
  if (answer) goTo(answer.url);
}

const groupOf = (element) => all(".alarm", element?.closest(".alarms > li") ?? document.createElement("p"));

onKey(["j"], "Next alarm", () => moveDown(!ticked().length));
onKey(["k"], "Previous alarm", moveUp);
onKey(["o", "Enter"], "Open it", () => cursor()?.querySelector("a").click());
onKey(["x"], "Select it", () => cursor() && tick([cursor()]));
onKey(["a"], "Select it and those that look alike", () => tick(groupOf(cursor())));
onKey(["Escape"], "Select none", () => tick(rows(), false));
onVerdictKeys("it, or the selection,", give, showAgain);
onKey(["t"], "Teach it, or the selection, as normal", () => bar()?.querySelector("#teach") && teach());

document.addEventListener("verdicts-changed", showVerdicts);
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button?.matches("#bulk button, .alike button") || event.detail > 1) return;
  if (button.name === "verdict") give(button.value);
  else if (button.id === "teach") teach();
  else tick(groupOf(button));
});
document.addEventListener("change", async ({ target }) => {
  if (target.matches(".alarm > input")) showSelection();
  else if (target.matches("#bulk input")) tick(rows(), target.checked);
  else if (target.matches("#bulk select")) {
    const assignee = target.value === "none" ? "" : target.value;
    const alarms = ticked();
    if (await post(bar().dataset.assign, { alarms: JSON.stringify(ids(alarms)), assignee })) tick(alarms, false);
    target.selectedIndex = 0;
    refresh();
  }
});
