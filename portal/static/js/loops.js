// <x-loop data-url>: a few seconds of one spot. All loops keep one clock, so those side by side are in step.
const SECONDS = 2.4; // as the server cuts them, with the frame in question in the middle
const LEAST_REACH = 30; // pixels from the middle of the marked box to its edges
const CORNER = 10; // pixels of each edge that are drawn

const playing = new Set();
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)").matches;
const settings = { arrows: sessionStorage.arrows === "true", paused: reducedMotion };

class Loop extends HTMLElement {
  connectedCallback() {
    // A thumbnail plays only while its row is pointed at.
    this.row = this.closest(".thumb")?.closest(".alarm, li");
    this.spot = Object.fromEntries(new URL(this.dataset.url, location).searchParams);
    if (this.row) this.#closeIn(this.previousElementSibling);
    else showSettings();
    playing.add(this);
  }

  disconnectedCallback() {
    playing.delete(this);
  }

  /** At rest, a thumbnail shows the still from as near as its loop. */
  #closeIn(still) {
    const { x, y, zoom } = this.spot;
    const origin = (middle) => `${(100 * Math.min(Math.max(middle - zoom / 2, 0), 1 - zoom)) / (1 - zoom || 1)}%`;
    still.style.setProperty("--zoom", zoom);
    still.style.transformOrigin = `${origin(x)} ${origin(y)}`;
  }

  async #load() {
    this.loading = true;
    if (!this.row) this.textContent = "Loading…";
    const response = await fetch(this.dataset.url).catch(() => null);
    const data = await response?.json().catch(() => null);
    if (!data?.strip) return (this.textContent = this.row ? "" : (data?.detail ?? "It could not be loaded."));
    this.strip = Object.assign(new Image(), { src: data.strip });
    await this.strip.decode();
    this.canvas = Object.assign(document.createElement("canvas"), { width: data.tile[0], height: data.tile[1] });
    this.replaceChildren(this.canvas);
    this.data = data;
  }

  draw(time) {
    const active = this.row ? !reducedMotion && this.row.matches(":hover, :focus-within") : this.offsetParent;
    this.since = active ? (this.since ?? performance.now()) : undefined;
    if (this.canvas) this.canvas.hidden = !active;
    if (active && !this.loading && (!this.row || performance.now() - this.since > 120)) this.#load();
    if (!active || !this.data) return;

    const { tile: [width, height], times, arrows, window: [left, top, right, bottom] } = this.data;
    const index = Math.max(0, times.findLastIndex((each) => each <= time + 1e-6));
    const state = `${index} ${settings.arrows}`;
    if (state === this.state) return;
    this.state = state;
    this.dataset.time = times[index];
    const context = this.canvas.getContext("2d");
    context.drawImage(this.strip, 0, index * height, width, height, 0, 0, width, height);
    const path = new Path2D();
    const [x, y] = [(width * (this.spot.x - left)) / (right - left), (height * (this.spot.y - top)) / (bottom - top)];
    const reachAcross = Math.max((width * this.spot.width) / (right - left) / 2, LEAST_REACH);
    const reachDown = Math.max((height * this.spot.height) / (bottom - top) / 2, LEAST_REACH);
    for (const [across, down] of [[1, 1], [1, -1], [-1, 1], [-1, -1]]) {
      const cornerX = x + reachAcross * across;
      const cornerY = y + reachDown * down;
      path.moveTo(cornerX, cornerY - CORNER * down);
      path.lineTo(cornerX, cornerY);
      path.lineTo(cornerX - CORNER * across, cornerY);
    }
    stroke(context, path, "#fff");
    if (settings.arrows && !this.row) stroke(context, arrowsPath(arrows[index]), "#f6d746");
  }
}

function arrowsPath(arrows) {
  const path = new Path2D();
  for (const [x, y, right, down] of arrows) {
    const angle = Math.atan2(down, right);
    path.moveTo(x, y);
    path.lineTo(x + right, y + down);
    for (const turn of [-0.5, 0.5]) {
      path.moveTo(x + right, y + down);
      path.lineTo(x + right - 4 * Math.cos(angle + turn), y + down - 4 * Math.sin(angle + turn));
    }
  }
  return path;
}

function stroke(context, path, colour) {
  for (const [strokeStyle, lineWidth] of [["#0009", 3], [colour, 1.3]]) Object.assign(context, { strokeStyle, lineWidth }).stroke(path);
}

function showSettings() {
  for (const box of document.querySelectorAll("[data-loops]")) box.checked = settings[box.dataset.loops];
}

export function toggleLoops(name) {
  settings[name] = !settings[name];
  sessionStorage.arrows = settings.arrows;
  showSettings();
}

document.addEventListener("change", ({ target }) => target.dataset.loops && toggleLoops(target.dataset.loops));
customElements.define("x-loop", Loop);
(function tick() {
  const time = ((performance.now() / 1000) % SECONDS) - SECONDS / 2;
  for (const loop of playing) loop.draw(settings.paused && !loop.row ? 0 : time);
  // A timer rather than every repaint: loops have about 12 frames a second, and most lists are at rest.
  setTimeout(tick, 25);
})();
