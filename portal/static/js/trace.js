// The score trace, drawn by Plotly, with a playhead that moves without redrawing it.
import { clock } from "./timeline.js";

const MARGIN = { l: 34, r: 14, t: 6, b: 24, autoexpand: false };
const TICK_STEPS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600];
const CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false, doubleClick: "reset" };

export class TracePlot {
  /** `alarm` is { start, end, peak, score } to mark just that one, or null to shade them all. */
  constructor(holder, data, timeline, alarm) {
    Object.assign(this, { data, timeline, alarm, time: 0 });
    this.plot = holder.appendChild(Object.assign(document.createElement("div"), { className: "plot" }));
    this.playhead = holder.appendChild(Object.assign(document.createElement("div"), { className: "playhead" }));
    Object.assign(this.playhead.style, { top: `${MARGIN.t}px`, bottom: `${MARGIN.b}px` });
  }

  async start(onPick) {
    await this.#draw();
    this.plot.on("plotly_click", ({ points }) => onPick(points[0].customdata));
    this.plot.on("plotly_relayout", (change) => "xaxis.tickvals" in change || this.#followAxis());
    new ResizeObserver(() => Plotly.relayout(this.plot, this.#size())).observe(this.plot);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#draw());
  }

  show(time) {
    this.time = time;
    const [from, to] = this.plot.layout.xaxis.range;
    const width = this.plot.clientWidth - MARGIN.l - MARGIN.r;
    this.playhead.hidden = time < from || time > to;
    this.playhead.style.left = `${MARGIN.l + (width * (time - from)) / (to - from)}px`;
  }

  #size() {
    return { width: this.plot.clientWidth, height: this.plot.clientHeight };
  }

  #followAxis() {
    const [from, to] = this.plot.layout.xaxis.range;
    const step = TICK_STEPS.find((s) => (to - from) / s <= this.plot.clientWidth / 70) ?? 86400;
    const ticks = [];
    for (let n = Math.max(0, Math.ceil(from / step)); n * step <= to; n++) ticks.push(n * step);
    this.show(this.time);
    const labels = ticks.map((tick) => clock(tick, step < 1 ? 1 : 0));
    return Plotly.relayout(this.plot, { "xaxis.tickvals": ticks, "xaxis.ticktext": labels });
  }

  async #draw() {
    const { data, timeline, alarm } = this;
    const style = getComputedStyle(this.plot);
    const colour = (name) => style.getPropertyValue(`--${name}`).trim();
    const top = 1.04 * data.top;
    const times = data.frames.map((frame) => timeline.time(frame));

    // One filled outline for all alarms: thousands of Plotly shapes would take seconds to draw.
    const spans = alarm ? [[alarm.start, alarm.end]] : data.alarms;
    const edges = spans.map(([start, end]) => [timeline.time(start - 0.5), timeline.time(end + 0.5)]);
    const traces = [
      {
        x: edges.flatMap(([a, b]) => [a, a, b, b]),
        y: edges.flatMap(() => [0, top, top, 0]),
        fill: "tozeroy", fillcolor: colour("alarm-wash"), mode: "none", hoverinfo: "skip",
      },
      {
        x: times, y: data.scores, customdata: data.frames, text: times.map((time) => clock(time)),
        mode: "lines", line: { color: colour("accent"), width: 1.5 },
        hovertemplate: "%{text} · frame %{customdata} · %{y:.3f}<extra></extra>",
      },
    ];
    if (alarm) {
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
      xaxis: { ...axis, range: [0, timeline.duration], minallowed: 0, maxallowed: timeline.duration, tickangle: 0, hoverformat: ".1f" },
      yaxis: { ...axis, range: [0, top], fixedrange: true, nticks: 6, ticksuffix: " " },
      shapes: [{ type: "line", xref: "paper", x0: 0, x1: 1, y0: data.threshold, y1: data.threshold, line: threshold }],
    }, CONFIG);
    await this.#followAxis();
  }
}
