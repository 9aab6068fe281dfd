// Ties the player to the trace, on a video's page and on an alarm's.
import { complain } from "./page.js";
import { Timeline, clock } from "./timeline.js";
import { TracePlot } from "./trace.js";

const LEAD_SECONDS = 1; // shown before and after an alarm

const holder = document.getElementById("trace");
const player = () => document.querySelector("video.player");

document.addEventListener("error", ({ target }) => {
  if (target === player()) complain("This browser can't play the video. Download the original instead.");
}, true);

if (holder) {
  const response = await fetch(holder.dataset.url);
  if (response.ok) await watch(await response.json());
  else complain("The scores could not be loaded. Reload the page.");
}

async function watch(data) {
  const timeline = new Timeline(data.timestamps);
  const { start, end, peak, score } = holder.dataset;
  const alarm = peak ? { start: +start, end: +end, peak: +peak, score: +score } : null;
  const plot = new TracePlot(holder, data, timeline, alarm);
  const offset = () => +player().dataset.offset;
  const asking = document.getElementById("ask-objects");
  let looping = false;
  let wanted = +(location.hash.match(/frame=(\d+)/)?.[1] ?? 0);

  function goTo(frame) {
    // Aim inside the frame, not at its edge, where rounding could show the one before.
    const time = timeline.time(frame);
    if (player()) player().currentTime = time + Math.min(0.004, (timeline.time(frame + 1) - time) / 2 || 0.004) - offset();
    else plot.show(time);
    wanted = frame;
  }

  function pick(frame) {
    looping = false;
    player()?.pause();
    goTo(frame);
  }

  function replay() {
    looping = true;
    goTo(timeline.frame(timeline.time(alarm.start) - LEAD_SECONDS));
    player()?.play().catch(() => {}); // a browser may want a click first, and then the controls are there
  }

  function follow() {
    const video = player();
    if (!video || video.dataset.followed) return;
    video.dataset.followed = "true";
    video.requestVideoFrameCallback(function onFrame(_, { mediaTime }) {
      const time = mediaTime + offset();
      const readout = document.getElementById("readout");
      readout.dataset.frame = timeline.frame(time);
      readout.textContent = time > timeline.duration + 0.01 ? clock(time) : `Frame ${timeline.frame(time)} · ${clock(time)}`;
      if (asking) asking.elements.frame.value = timeline.frame(time);
      plot.show(time);
      if (looping && !video.paused && time > timeline.time(alarm.end) + LEAD_SECONDS) replay();
      video.requestVideoFrameCallback(onFrame);
    });
    video.addEventListener("ended", () => looping && replay());
    video.addEventListener("pointerdown", () => (looping = false));
    if (alarm && !matchMedia("(prefers-reduced-motion: reduce)").matches) replay();
    else goTo(alarm?.peak ?? wanted);
  }

  await plot.start(pick);
  follow();
  document.addEventListener("htmx:afterSettle", follow); // the browser's copy may arrive later
  asking?.addEventListener("submit", () => player()?.pause());
  document.getElementById("replay")?.addEventListener("click", replay);
  document.addEventListener("click", ({ target }) => target.dataset?.seek && pick(+target.dataset.seek));
}
