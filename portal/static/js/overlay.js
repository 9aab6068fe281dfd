// What is drawn over a frame: the heat-map, top cells, alarms, objects, and what people have marked.
import { onKey } from "./keys.js";
import { getJSON } from "./live.js";

const KEPT_CHUNKS = 12;
const COLOURS = { top: "#ff2d1a", next: "#ffa500", object: "#2ee66b", note: "#ff8ae8", chosen: "#19c8ff", alarm: "#fff" };
const VEIL = "#0006"; // over all but an alarm's subject
const DIMMED = 0.45; // the opacity of what belongs to other alarms
const shows = (layer) => document.getElementById(`show-${layer}`)?.checked;

export class Overlay {
  cell = null; // the one being inspected
  marks = []; // { first, last, box, text }
  drafts = {}; // the same, by the form that is making it
  #chunks = new Map();

  constructor(player) {
    this.player = player;
    player.paint = (context, frame) => this.#paint(context, frame);
    document.querySelector(".layers").addEventListener("change", () => player.redraw());
    if (document.getElementById("show-heat")) onKey(["h"], "Show or hide the heat-map", () => document.getElementById("show-heat").click());
  }

  /** `scores` is the trace's answer, and `url` that of chunk 0. What was fetched stays until its successor comes. */
  load(url, scores, chunkFrames) {
    if (url !== this.url) this.#chunks.clear();
    for (const chunk of this.#chunks.values()) chunk.asked = false;
    Object.assign(this, { url, scores, chunkFrames });
    this.player.redraw();
  }

  cellBox(cell) {
    const { shape: [columns, rows], grid: [, , right, bottom] } = this.scores;
    const [column, row] = [cell % columns, Math.floor(cell / columns)];
    return [(column * right) / columns, (row * bottom) / rows, ((column + 1) * right) / columns, ((row + 1) * bottom) / rows];
  }

  cellAt(point) {
    const { shape, grid } = this.scores;
    const [column, row] = point.map((value, axis) => Math.min(Math.floor((value / grid[2 + axis]) * shape[axis]), shape[axis] - 1));
    return row * shape[0] + column;
  }

  topCell(frame) {
    const { data, row } = this.#at(frame);
    const [left, top, right, bottom] = data?.subject ? boxAt(data.subject.trail, frame) : [0, 0, 1, 1];
    return data?.top[row].find((cell) => cell >= 0) ?? this.cellAt([(left + right) / 2, (top + bottom) / 2]);
  }

  #at(frame) {
    const number = Math.floor(frame / this.chunkFrames);
    const data = this.scores && this.#chunk(number);
    if (data) this.#chunk(number + 1);
    return { data, row: data && Math.max(0, data.frames.findLastIndex((each) => each <= frame)) };
  }

  #chunk(number) {
    if (number >= this.scores.chunks) return null;
    const chunk = this.#chunks.get(number) ?? {};
    this.#chunks.delete(number);
    this.#chunks.set(number, chunk);
    if (this.#chunks.size > KEPT_CHUNKS) this.#chunks.delete(this.#chunks.keys().next().value);
    if (!chunk.asked) {
      chunk.asked = true;
      getJSON(this.url.replace("/0.json", `/${number}.json`)).then((data) => {
        if (!data) return setTimeout(() => (chunk.asked = false), 2000);
        chunk.data = { ...data, levels: atob(data.levels) };
        this.player.redraw();
      });
    }
    return chunk.data;
  }

  #paint(context, frame) {
    const { clientWidth: width, clientHeight: height } = context.canvas;
    const pixels = (box) => {
      const [left, top, right, bottom] = box.map((edge, n) => Math.round(edge * (n % 2 ? height : width)));
      return [left, top, right - left, bottom - top];
    };
    const outline = (box, colour, lineWidth, { dashed = false, text = "" } = {}) => {
      const [x, y, ...size] = pixels(box);
      context.setLineDash(dashed ? [6, 4] : []);
      Object.assign(context, { strokeStyle: colour, lineWidth }).strokeRect(x, y, ...size);
      if (!text) return;
      context.setLineDash([]);
      Object.assign(context, { font: "600 13px sans-serif", strokeStyle: "#000", lineWidth: 3, lineJoin: "round", fillStyle: colour });
      const at = [Math.max(2, Math.min(x, width - context.measureText(text).width - 2)), Math.max(y - 5, 14)];
      context.strokeText(text, ...at);
      context.fillText(text, ...at);
    };

    const { data, row } = this.#at(frame);
    if (data && shows("heat")) {
      const cells = data.levels.length / data.frames.length;
      for (let cell = 0; cell < cells; cell++) {
        const level = data.levels.charCodeAt(row * cells + cell);
        if (level) Object.assign(context, { fillStyle: this.scores.palette[level] }).fillRect(...pixels(this.cellBox(cell)));
      }
    }
    if (data && shows("objects")) {
      const found = data.objects[frame] ?? [];
      const few = (name) => found.filter(({ label }) => label === name).length < 4; // a crowd's names would hide it
      for (const { box, label } of found) outline(box, COLOURS.object, 1, { text: few(label) && label });
    }
    if (data && shows("top")) {
      const { subject } = data;
      const isShown = ({ first, last }) => first <= frame && frame <= last;
      context.globalAlpha = subject ? DIMMED : 1;
      for (const { trail, label } of data.alarms.filter(isShown)) {
        outline(boxAt(trail, frame), COLOURS.alarm, 1, { dashed: true, text: subject ? "" : label });
      }
      context.globalAlpha = 1;
      if (subject && isShown(subject)) {
        const box = boxAt(subject.trail, frame);
        const outside = new Path2D();
        outside.rect(0, 0, width, height);
        outside.rect(...pixels(box));
        context.fillStyle = VEIL;
        context.fill(outside, "evenodd");
        outline(box, COLOURS.alarm, 2, { text: subject.label });
      }
      const [top, ...next] = data.top[row].filter((cell) => cell >= 0);
      for (const cell of next) outline(this.cellBox(cell), COLOURS.next, 1.5, { dashed: true });
      if (top !== undefined) outline(this.cellBox(top), COLOURS.top, 2.5);
    }
    for (const { first, last, box, text } of [...this.marks, ...Object.values(this.drafts)]) {
      if (box && first <= frame && frame <= last) outline(box, COLOURS.note, 2, { text });
    }
    if (this.cell !== null && this.scores) outline(this.cellBox(this.cell), COLOURS.chosen, 3);
  }
}

/** A trail's box glides from each step to the next. */
function boxAt(trail, frame) {
  const before = trail.findLast(([at]) => at <= frame) ?? trail[0];
  const after = trail.find(([at]) => at > frame) ?? before;
  const share = after === before ? 0 : (frame - before[0]) / (after[0] - before[0]);
  return [1, 2, 3, 4].map((n) => before[n] + share * (after[n] - before[n]));
}
