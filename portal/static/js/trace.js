// The score trace, drawn by Plotly, with a playhead that moves without redrawing it.
import { getJSON } from "./live.js";
import { wallClock, wallPhase } from "./timeline.js";

const MARGIN = { l: 34, r: 14, t: 6, b: 24, autoexpand: false };
const TICK_STEPS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];
const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: "autosize" };
const SHORTEST_FRAMES = 20;

export class TracePlot {
  /** `alarm` is { start, end, peak, score } to plot its own score over the video's, or null. */
  constructor(holder, alarm, onPick) {
    Object.assign(this, { alarm, onPick, time: 0, notes: [] });
    this.plot = holder.appendChild(Object.assign(document.createElement("div"), { className: "plot" }));
    this.playhead = holder.appendChild(Object.assign(document.createElement("div"), { className: "playhead" }));
    Object.assign(this.playhead.style, { top: `${MARGIN.t}px`, bottom: `${MARGIN.b}px` });
  }

  async load(url, data, timeline) {
    const first = !this.data;
    Object.assign(this, { url, data, timeline });
    await this.#draw();
    if (!first) return;
    // Plotly's own click needs a hover first, which a tap or a quick click doesn't give it.
    this.plot.addEventListener("pointerdown", (down) => {
      const release = (up) => Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < 4 && this.#pick(up.clientX);
      if (!down.button) document.addEventListener("pointerup", release, { once: true });
    });
    this.plot.on("plotly_relayout", (change) => "xaxis.tickvals" in change || this.#followAxis());
    new ResizeObserver(() => this.plot.clientWidth && Plotly.relayout(this.plot, this.#size())).observe(this.plot);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw());
  }

  /** Spans of frames that people have annotated. */
  annotate(notes) {
    if (JSON.stringify(notes) === JSON.stringify(this.notes)) return;
    this.notes = notes;
    if (this.data) this.#draw();
  }

  /** Moves the playhead, and turns the page if it has left a zoomed view. */
  show(time) {
    this.time = time;
    if (!this.plot.layout) return;
    const [from, to] = this.plot.layout.xaxis.range;
    if ((time < from || time > to) && time <= this.timeline.duration) this.#view(time - 0.1 * (to - from), to - from);
    else this.#placePlayhead();
  }

  zoom(factor) {
    const [from, to] = this.plot.layout.xaxis.range;
    const length = Math.max((to - from) / factor, (SHORTEST_FRAMES * this.timeline.duration) / this.timeline.lastFrame);
    this.#view(this.time - length / 2, length);
  }

  /** Where many frames share a pixel, the highest of those about it is the one that was meant. */
  #pick(clientX) {
    const [from, to] = this.plot.layout.xaxis.range;
    const perPixel = (to - from) / (this.plot.clientWidth - MARGIN.l - MARGIN.r);
    const time = from + perPixel * (clientX - this.plot.getBoundingClientRect().left - MARGIN.l);
    const isInAlarm = this.alarm && this.timeline.time(this.alarm.start) <= time && time <= this.timeline.time(this.alarm.end);
    const { x, y, customdata } = this.plot.data.find((trace) => trace.name === (isInAlarm ? "own" : "score"));
    const near = [...x.keys()].filter((n) => Math.abs(x[n] - time) <= 2 * perPixel).sort((a, b) => y[b] - y[a]);
    this.onPick(near.length > 2 ? customdata[near[0]] : this.timeline.frame(time));
  }

  #view(from, length) {
    const { duration } = this.timeline;
    const start = Math.max(0, Math.min(from, duration - length));
    Plotly.relayout(this.plot, { "xaxis.range": [start, Math.min(start + length, duration)] });
  }

  #placePlayhead() {
    const [from, to] = this.plot.layout.xaxis.range;
    const width = this.plot.clientWidth - MARGIN.l - MARGIN.r;
    this.playhead.hidden = this.time < from || this.time > to;
    this.playhead.style.left = `${MARGIN.l + (width * (this.time - from)) / (to - from)}px`;
  }

  #line({ frames, scores }) {
    const x = frames.map((frame) => this.timeline.time(frame));
    return { x, y: scores, customdata: frames, text: x.map((time) => wallClock(time)) };
  }

  /** A long video's trace comes as each stretch's lowest and highest. Zoomed in, the stretches are shorter. */
  async #refine(from, to) {
    const { data, timeline } = this;
    if (data.frames.length >= timeline.lastFrame) return;
    const [first, last] = [Math.max(timeline.frame(from) - 1, 1), timeline.frame(to) + 2];
    const address = new URL(this.url, location);
    address.searchParams.set("first", first);
    address.searchParams.set("last", last);
    const asked = (this.asked = address.href);
    const detail = first === 1 && last > timeline.lastFrame ? data : await getJSON(asked);
    if (!detail || asked !== this.asked) return;
    const line = Object.entries(this.#line(detail)).map(([name, values]) => [name, [values]]);
    await Plotly.restyle(this.plot, Object.fromEntries(line), this.plot.data.findIndex((trace) => trace.name === "score"));
  }

  #size() {
    return { width: this.plot.clientWidth, height: this.plot.clientHeight };
  }

  #followAxis() {
    const [from, to] = this.plot.layout.xaxis.range;
    const step = TICK_STEPS.find((s) => (to - from) / s <= this.plot.clientWidth / 80) ?? 86400;
    const ticks = [];
    const phase = wallPhase(step);
    for (let n = Math.ceil((Math.max(from, 0) + phase) / step); n * step - phase <= to; n++) ticks.push(n * step - phase);
    this.#placePlayhead();
    this.#refine(from, to);
    const labels = ticks.map((tick) => wallClock(tick, step < 1 ? 1 : 0));
    return Plotly.relayout(this.plot, { "xaxis.tickvals": ticks, "xaxis.ticktext": labels });
  }

  async #draw() {
    const { data, timeline, alarm } = this;
    const style = getComputedStyle(this.plot);
    const colour = (name) => style.getPropertyValue(`--${name}`).trim();
    const top = 1.04 * data.top;

    // One filled outline for each kind: thousands of Plotly shapes would take seconds to draw.
    const shade = (name, spans, low, high, fillcolor) => {
      const edges = spans.map(([start, end]) => [timeline.time(start - 0.5), timeline.time(end + 0.5)]);
      const [x, y] = [edges.flatMap(([a, b]) => [a, a, b, b, a, null]), edges.flatMap(() => [low, high, high, low, low, null])];
      // The outline keeps a moment visible in a video hours long.
      return { name, x, y, fill: "toself", fillcolor, mode: "lines", line: { color: fillcolor, width: 1 }, hoverinfo: "skip" };
    };
    const strip = data.labels.length || this.notes.length ? -0.16 * top : 0;
    const traces = [
      shade("alarms", data.alarms, 0, top, colour("alarm-wash")),
      shade("this", alarm ? [[alarm.start, alarm.end]] : [], 0, top, colour("alarm-wash")),
      shade("labels", data.labels, strip, this.notes.length ? 0.55 * strip : 0.2 * strip, colour("muted")),
      shade("annotations", this.notes, data.labels.length ? 0.5 * strip : strip, 0.1 * strip, colour("note")),
      {
        name: "score", ...this.#line(data), mode: "lines", line: { color: colour(alarm ? "edge" : "accent"), width: alarm ? 1 : 1.5, simplify: false },
        hovertemplate: `%{text} · frame %{customdata} · ${alarm ? "whole picture " : ""}%{y:.3f}<extra></extra>`,
      },
    ];
    if (alarm) {
      traces.push({
        name: "own", ...this.#line(data.own), mode: "lines", line: { color: colour("accent"), width: 2, simplify: false },
        hovertemplate: "This alarm, frame %{customdata} · %{y:.3f}<extra></extra>",
      });
      const marker = { color: colour("alarm"), size: 10 };
      traces.push({ x: [timeline.time(alarm.peak)], y: [alarm.score], mode: "markers", marker, hoverinfo: "skip", cliponaxis: false });
    }

    const axis = { gridcolor: colour("line"), zeroline: false };
    const threshold = { color: colour("muted"), width: 1, dash: "dot" };
    await Plotly.react(this.plot, traces, {
      ...this.#size(),
      margin: MARGIN,
      showlegend: false,
      hovermode: "x",
      hoverdistance: -1,
      hoverlabel: { bgcolor: colour("surface"), bordercolor: colour("edge"), font: { color: colour("text") } },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      font: { family: style.fontFamily, size: 11, color: colour("muted") },
      xaxis: { ...axis, range: this.plot.layout?.xaxis.range[0] ? this.plot.layout.xaxis.range : [0, timeline.duration], minallowed: 0, maxallowed: timeline.duration, tickangle: 0, hoverformat: ".1f" },
      yaxis: { ...axis, range: [strip, top], fixedrange: true, nticks: 6, ticksuffix: " " },
      shapes: data.levels.map(([x0, x1, level]) => ({ type: "line", x0, x1, y0: level, y1: level, line: threshold })),
    }, CONFIG);
    await this.#followAxis();
  }
}
