// A list of alarms: a cursor, a selection, and what can be done to them.
import { onKey } from "./keys.js";
import { refresh, refreshWith } from "./live.js";
import { post } from "./page.js";
import { judge, onVerdictKeys } from "./verdicts.js";
import "./loops.js";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const rows = () => all(".alarm");
const cursor = () => document.querySelector(".alarm[aria-current]");
const ticked = () => all(".alarm:has(> input:checked)");
const ids = (alarms) => alarms.map((alarm) => +alarm.dataset.id);
const bar = () => document.getElementById("bulk");
let touched = false;

// Once someone is working in the list, its rows must not move under their keys: only badges and counts follow.
refreshWith(() => touched && { ids: ids(rows()) });

function point(alarm) {
  if (!alarm) return;
  touched = true;
  cursor()?.removeAttribute("aria-current");
  alarm.setAttribute("aria-current", "true");
  if (!alarm.contains(document.activeElement)) alarm.querySelector("a").focus({ preventScroll: true });
  alarm.scrollIntoView({ block: "nearest" });
}

function move(by, from = cursor()) {
  const next = rows()[rows().indexOf(from) + by];
  if (next) point(next);
  else if (by > 0) document.querySelector("#alarms [rel=next]")?.focus();
}

function tick(alarms, on = !alarms.every((alarm) => ticked().includes(alarm))) {
  for (const box of alarms.flatMap((alarm) => all(":scope > input", alarm))) box.checked = on;
  showSelection();
}

function showSelection() {
  if (!bar()) return;
  const count = ticked().length;
  touched = true;
  bar().querySelector("output").textContent = count ? `${count} selected` : "Select all";
  Object.assign(bar().querySelector("input"), { checked: count > 0, indeterminate: count > 0 && count < rows().length });
  for (const control of all("button, select", bar())) control.disabled = !count;
}

const chosen = () => (ticked().length ? ticked() : all(".alarm[aria-current]:has(> input)"));

async function give(verdict) {
  const alarms = chosen();
  const was = (alarm) => alarm.querySelector(".standing").dataset.verdict;
  if (!alarms.length || !(await judge(alarms.map((alarm) => ({ id: +alarm.dataset.id, verdict, was: was(alarm) }))))) return;
  tick(alarms, false);
  move(1, alarms.at(-1));
}

async function teach() {
  const answer = chosen().length && (await post(bar().dataset.teach, { alarms: JSON.stringify(ids(chosen())) }));
  if (answer) location.assign(answer.url);
}

const groupOf = (element) => all(".alarm", element?.closest(".alarms > li") ?? document.createElement("p"));

onKey(["j"], "Next alarm", () => move(1));
onKey(["k"], "Previous alarm", () => move(-1));
onKey(["o", "Enter"], "Open it", () => cursor()?.querySelector("a").click());
onKey(["x"], "Select it", () => cursor() && tick([cursor()]));
onKey(["a"], "Select it and those that look alike", () => tick(groupOf(cursor())));
onKey(["Escape"], "Select none", () => tick(rows(), false));
onVerdictKeys("it, or the selection,", give);
onKey(["t"], "Teach it, or the selection, as normal", () => bar()?.querySelector("#teach") && teach());

document.addEventListener("focusin", ({ target }) => {
  const alarm = target.closest(".alarm");
  if (alarm && target.matches(":focus-visible")) point(alarm);
});
document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.name === "verdict") give(button.value);
  else if (button?.id === "teach") teach();
  else if (button?.matches(".alike button")) tick(groupOf(button));
});
document.addEventListener("change", async ({ target }) => {
  if (target.matches(".alarm > input")) showSelection();
  else if (target.matches("#bulk input")) tick(rows(), target.checked);
  else if (target.matches("#bulk select")) {
    const assignee = target.value === "none" ? "" : target.value;
    if (await post(bar().dataset.assign, { alarms: JSON.stringify(ids(ticked())), assignee })) tick(rows(), false);
    target.selectedIndex = 0;
    refresh();
  }
});
// Going back would otherwise show the verdicts as they were.
addEventListener("pageshow", () => performance.getEntriesByType("navigation")[0]?.type === "back_forward" && refresh());
