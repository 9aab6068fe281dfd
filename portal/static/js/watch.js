// Ties the player, the overlay and the trace together, on a video's page and on an alarm's.
import { annotate } from "./annotate.js";
import { discuss } from "./discuss.js";
import { Inspector } from "./inspect.js";
import { onKey } from "./keys.js";
import { getJSON } from "./live.js";
import { toggleLoops } from "./loops.js";
import { Overlay } from "./overlay.js";
import { complain } from "./page.js";
import { Player } from "./player.js";
import { setWallClock, Timeline } from "./timeline.js";
import { TracePlot } from "./trace.js";

const holder = document.getElementById("trace");
const alarm = holder.dataset.alarm ? JSON.parse(holder.dataset.alarm) : null;
const asked = new URL(location).searchParams;
const number = (name) => (/^\d{1,15}$/.test(asked.get(name)) ? +asked.get(name) : null);

const player = new Player();
const overlay = new Overlay(player);
const inspector = new Inspector(player, overlay);
const plot = new TracePlot(holder, alarm, (frame) => player.pick(frame));
const replay = () => player.timeline && player.loop(alarm.start, alarm.end);
let loaded, chunkFrames;
let scores = null;
let begun = false;

async function load() {
  const sources = document.getElementById("sources").dataset;
  setWallClock(sources.start, sources.zone);
  readMarks();
  if (loaded !== JSON.stringify(sources)) {
    const wanted = (loaded = JSON.stringify(sources));
    const [times, trace] = await Promise.all([getJSON(sources.timeline), sources.trace && getJSON(sources.trace)]);
    if (wanted !== loaded) return;
    if (!times || trace === null) return (loaded = complain("The video's scores could not be loaded. Reload the page."));
    scores = trace ?? null;
    inspector.url = sources.cell ?? "";
    chunkFrames = times.chunk;
    player.setTimeline(times.corners[0].length ? new Timeline(times.corners) : null);
    document.getElementById("scored").hidden = !scores;
    if (scores) plot.load(sources.trace, scores, player.timeline);
  }
  if (scores) overlay.load(sources.overlay, scores, chunkFrames); // objects may have been labelled since
  begin();
}

function begin() {
  player.attach();
  if (begun || !player.video || !player.timeline) return;
  begun = true;
  const [frame, cell] = [number("frame"), number("cell")];
  if (alarm && frame === null && !matchMedia("(prefers-reduced-motion: reduce)").matches) return replay();
  player.pick(frame ?? alarm?.peak ?? player.timeline.frame(number("time") ?? 0));
  if (cell !== null && scores && cell < scores.shape[0] * scores.shape[1]) inspector.choose(cell);
}

function readMarks() {
  const marks = [...document.querySelectorAll("[data-mark]")].map(({ dataset: { first, last, box, mark, note } }) => (
    { first: +first, last: +last, box: JSON.parse(box), text: mark, annotation: note !== undefined }
  ));
  overlay.marks = marks;
  plot.annotate(marks.filter((mark) => mark.annotation).map((mark) => [mark.first, mark.last]));
  player.redraw();
}

player.addEventListener("frame", () => plot.show(player.time));
document.addEventListener("refreshed", load);
document.addEventListener("htmx:afterSettle", begin);
document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.elt.id !== "ask-objects") return;
  player.pause();
  detail.parameters.frame = player.position ?? alarm?.peak ?? 0;
});
document.addEventListener("click", ({ target }) => {
  if (target.dataset.seek) {
    player.pick(+target.dataset.seek);
    player.screen?.scrollIntoView({ block: "nearest" });
  } else if (target.dataset.zoom) plot.zoom(+target.dataset.zoom);
  else if (target.id === "replay") replay();
});
if (alarm) onKey(["r"], "Replay the alarm", replay);
onKey(["+", "-"], "Zoom the trace in, out", ({ key }) => scores && plot.zoom(key === "+" ? 3 : 1 / 3));
onKey(["a"], "Show or hide flow arrows", () => toggleLoops("arrows"));
discuss(player, overlay);
annotate(player, overlay);
load();
