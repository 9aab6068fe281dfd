// An alarm's page: its verdict, and the way on to the next one.
import { onKey } from "./keys.js";
import { judge, onVerdictKeys } from "./verdicts.js";

const link = (rel) => document.querySelector(`.heading a[rel=${rel}]`);
const buttons = () => document.getElementById("verdict").dataset;
const give = (verdict, next) => judge([{ id: +buttons().id, verdict, was: buttons().verdict }], next);

onKey(["j"], "Next alarm", () => link("next").click());
onKey(["k"], "Previous alarm", () => link("prev")?.click());
if (buttons().id) onVerdictKeys("it, and go on:", (verdict) => give(verdict, link("next").href));
if (document.getElementById("teach")) onKey(["t"], "Teach it as normal", () => document.getElementById("teach").click());

document.addEventListener("click", ({ target }) => {
  const button = target.closest("#verdict button");
  if (button) give(button.value === buttons().verdict ? "" : button.value);
});

// Fetch the next alarm's loops once this one's are here, so that they are waiting for the reviewer.
(async function prefetch() {
  if (document.querySelector(".explains x-loop[data-url]:not([data-time])")) return setTimeout(prefetch, 300);
  for (const url of JSON.parse(link("next").dataset.loops)) await fetch(url).then((response) => response.blob(), () => {});
})();
