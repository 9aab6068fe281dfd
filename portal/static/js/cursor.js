// The cursor in a list of alarms. It is remembered for coming back to the list.
import { goTo, stay } from "./saving.js";
import { arrivedBy, tabStore } from "./storage.js";

const place = `cursor:${location.pathname}${location.search}`;
let isPastEnd = false;
let wasUsed = false;

export const rows = () => [...document.querySelectorAll(".alarm")];
export const ids = (alarms) => alarms.map((alarm) => +alarm.dataset.id);
export const cursor = () => document.querySelector(".alarm[aria-current]");
export const cursorWasUsed = () => wasUsed;
const nextPage = () => document.querySelector("#alarms [rel=next]");

export function point(alarm) {
  if (!alarm) return;
  wasUsed = true;
  isPastEnd = false;
  cursor()?.removeAttribute("aria-current");
  alarm.setAttribute("aria-current", "true");
  if (!alarm.contains(document.activeElement)) alarm.querySelector("a").focus({ preventScroll: true });
  alarm.scrollIntoView({ block: "nearest" });
  // The rows after it are noted too, since it may have left the list by the time the user returns.
  tabStore.set(place, ids(rows().slice(rows().indexOf(alarm))));
}

/** Moves to the row after this one. After the last row no alarm is under the cursor, so no key can hit one. */
export function pointAfter(alarm) {
  const next = rows()[rows().indexOf(alarm) + 1];
  if (next) return point(next);
  isPastEnd = true;
  cursor()?.removeAttribute("aria-current");
  if (document.activeElement.closest(".alarm")) document.activeElement.blur();
}

/** Goes to the first row of the next page, if the cursor has passed this page's last. */
export function turnPage() {
  if (!isPastEnd || !nextPage()) return;
  tabStore.set("turned to", nextPage().href);
  goTo(nextPage().href);
}

export function moveDown(mayTurnPage) {
  const isOnLastRow = cursor() === rows().at(-1);
  if (isOnLastRow && !(mayTurnPage && nextPage())) return;
  if (!isPastEnd) pointAfter(cursor());
  if (mayTurnPage) turnPage();
}

export function moveUp() {
  stay();
  point(isPastEnd ? rows().at(-1) : rows()[rows().indexOf(cursor()) - 1]);
}

document.addEventListener("focusin", ({ target }) => target.matches(":focus-visible") && point(target.closest(".alarm")));
document.addEventListener("click", ({ target }) => target.closest(".alarm > a") && point(target.closest(".alarm")));

const isReturn = arrivedBy !== "navigate" || /\/alarms\/\d+/.test(document.referrer);
if (tabStore.take("turned to") === location.href) {
  point(rows()[0]);
} else if (isReturn) {
  const byId = new Map(rows().map((alarm) => [+alarm.dataset.id, alarm]));
  point(byId.get(tabStore.get(place)?.find((id) => byId.has(id))));
}
