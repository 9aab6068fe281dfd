// Plays a video through a canvas, so that a frame and what is drawn over it always reach the screen together.
import { onKey } from "./keys.js";
import { complain } from "./page.js";
import { Pictures } from "./pictures.js";
import { wallClock } from "./timeline.js";

const LEAD_SECONDS = 1; // shown before and after a span that loops
const control = (id) => document.getElementById(id);

/** Sends "frame" for each one shown. `frame` is null where the frames' times are not known. */
export class Player extends EventTarget {
  frame = null;
  time = 0;
  timeline = null;
  paint = () => {}; // (context, frame), with the context scaled to CSS pixels
  #pictures = null;
  #wanted = null; // the frame being sought
  #span = null;

  constructor() {
    super();
    control("play").addEventListener("click", () => this.toggle());
    control("back").addEventListener("click", () => this.step(-1));
    control("forward").addEventListener("click", () => this.step(1));
    control("speed").addEventListener("change", () => this.#applySpeed());
    control("seek").addEventListener("input", ({ target }) => this.pick(+target.value));
    control("fullscreen").addEventListener("click", () => this.#fullscreen());
    const step = (by) => ({ shiftKey }) => this.step(by, shiftKey);
    onKey([" "], "Play or pause", () => this.toggle());
    onKey(["ArrowLeft", ","], "Back a frame; with Shift and the arrow, a second", step(-1));
    onKey(["ArrowRight", "."], "Forward a frame, or a second", step(1));
    onKey(["<", ">"], "Slower, faster", ({ key }) => this.#applySpeed(key === "<" ? -1 : 1));
    onKey(["f"], "Full screen", () => this.#fullscreen());
  }

  /** Whether it found a new video element: the browser's copy may arrive after the page. */
  attach() {
    const video = document.querySelector(".screen video");
    if (!video || video === this.video) return false;
    Object.assign(this, { video, canvas: control("picture"), screen: video.parentElement, offset: +video.dataset.offset });
    this.screen.style.setProperty("--ratio", video.width / video.height);
    this.#pictures = new Pictures(video, (picture, seconds) => this.#show(picture, seconds));
    for (const type of ["play", "pause"]) {
      video.addEventListener(type, () => {
        control("play").ariaLabel = video.paused ? "Play" : "Pause";
        this.#update();
      });
    }
    video.addEventListener("ended", () => this.#span && this.loop(...this.#span));
    const unplayable = () => complain("This browser can't play the video. Download the original instead.");
    if (video.error) unplayable();
    video.addEventListener("error", unplayable);
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
    this.#applySpeed();
    return true;
  }

  setTimeline(timeline) {
    this.timeline = timeline;
    control("seek").max = timeline?.lastFrame ?? 0;
    for (const id of ["seek", "back", "forward"]) control(id).disabled = !timeline;
    this.#update();
  }

  get paused() {
    return this.video?.paused ?? true;
  }

  /** The frame on screen, or the one that is about to be. */
  get position() {
    return this.#wanted ?? this.frame;
  }

  toggle() {
    if (this.paused) this.#pictures?.play();
    else this.pause();
  }

  /** On the very frame that is on screen: left to itself, a video runs on for a moment. */
  pause() {
    const wasPlaying = !this.paused;
    this.#pictures?.pause();
    if (wasPlaying && this.position !== null) this.#seek(this.position);
  }

  pick(frame) {
    this.#span = null;
    this.#pictures?.pause();
    this.#seek(frame);
  }

  step(by, seconds = false) {
    const { timeline, position } = this;
    if (position !== null) this.pick(seconds ? timeline.frame(timeline.time(position) + by) : position + by);
  }

  loop(start, end) {
    this.#span = [start, end];
    this.#seek(this.timeline.frame(this.timeline.time(start) - LEAD_SECONDS));
    if (this.paused) this.toggle();
  }

  redraw() {
    const { canvas, picture } = this;
    if (!picture) return;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context.resetTransform();
    context.drawImage(picture, 0, 0, width, height);
    context.scale(devicePixelRatio, devicePixelRatio);
    if (this.frame !== null) this.paint(context, this.frame);
  }

  #seek(asked) {
    const { timeline, video } = this;
    if (!timeline || !video) return;
    const frame = Math.min(Math.max(asked, 0), timeline.lastFrame);
    const time = timeline.time(frame);
    this.#wanted = frame;
    this.#pictures.seek(time - this.offset, timeline.time(frame + 1) - time);
  }

  #show(picture, seconds) {
    this.picture?.close();
    this.picture = picture;
    this.time = seconds + this.offset;
    const isPlaying = !this.video.paused && !this.video.seeking;
    if (isPlaying) this.#wanted = null;
    this.#update();
    if (isPlaying && this.#span && this.time > this.timeline.time(this.#span[1]) + LEAD_SECONDS) this.loop(...this.#span);
  }

  /** Works out which frame the picture is, draws it, and tells the controls and the listeners. */
  #update() {
    const { picture, timeline } = this;
    if (!picture) return;
    this.frame = timeline && this.time <= timeline.duration + 0.01 ? timeline.frame(this.time) : null;
    if (this.frame === this.#wanted) this.#wanted = null;
    this.redraw();

    const readout = control("readout");
    readout.dataset.frame = this.frame ?? "";
    readout.textContent = this.frame === null ? wallClock(this.time) : `Frame ${this.frame} · ${wallClock(this.time)}`;
    Object.assign(control("seek"), { value: this.position ?? 0, ariaValueText: readout.textContent });
    this.dispatchEvent(new Event("frame"));
  }

  #applySpeed(by = 0) {
    const menu = control("speed");
    menu.selectedIndex = Math.min(Math.max(menu.selectedIndex + by, 0), menu.length - 1);
    if (this.video) this.video.playbackRate = +menu.value;
  }

  #fullscreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else control("player").requestFullscreen?.();
  }
}
