// An alarm's page: its verdict, and the way on to the next one.
import { onKey } from "./keys.js";
import { goTo, pendingChange, shownVerdict } from "./saving.js";
import { isSecondClick, judge, onVerdictKeys } from "./verdicts.js";

const link = (rel) => document.querySelector(`.heading a[rel=${rel}]`);
const served = () => document.getElementById("verdict").dataset;
const id = +served().id;
const shown = () => shownVerdict(id, served().verdict);
let ownVerdict = null; // what the user's last press made theirs, until the page has been refreshed

/** Gives the verdict, or takes it back if it is the user's own. Pressing a teammate's agrees with it. */
function press(verdict) {
  const own = ownVerdict ?? ("own" in served() ? served().verdict : "");
  const takesBack = verdict === own && verdict === shown();
  ownVerdict = takesBack ? "" : verdict;
  judge([takesBack ? { id, verdict: "", was: verdict, leaves: served().teammates } : { id, verdict, was: shown() }]);
}

function giveAndGoOn(verdict) {
  judge([{ id, verdict, was: shown() }]);
  goTo(link("next").href);
}

function showAgain(undone) {
  if (!undone.includes(id)) return false;
  ownVerdict = null;
  return true;
}

function showVerdict() {
  for (const button of document.querySelectorAll("#verdict button")) button.setAttribute("aria-pressed", button.value === shown());
  document.getElementById("verdict").classList.toggle("saving", Boolean(pendingChange(id)));
}

onKey(["j"], "Next alarm", () => goTo(link("next").href));
onKey(["k"], "Previous alarm", () => link("prev") && goTo(link("prev").href));
if (id) onVerdictKeys("it, and go on:", giveAndGoOn, showAgain);
if (document.getElementById("teach")) onKey(["t"], "Teach it as normal", () => document.getElementById("teach").click());

document.addEventListener("verdicts-changed", showVerdict);
document.addEventListener("refreshed", () => {
  if (!pendingChange(id)) ownVerdict = null;
});
document.addEventListener("click", (event) => {
  const button = event.target.closest("#verdict button");
  if (button && !isSecondClick(event, button.value)) press(button.value);
});

// Fetch the next alarm's loops once this one's are here, so that they are waiting for the reviewer.
(async function prefetch() {
  if (document.querySelector(".explains x-loop[data-url]:not([data-time])")) return setTimeout(prefetch, 300);
  for (const url of JSON.parse(link("next").dataset.loops)) await fetch(url).then((response) => response.blob(), () => {});
})();
