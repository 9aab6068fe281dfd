// Explaining any cell of the frame on screen, and keeping both in the page's address.
import { pointIn } from "./draw.js";
import { onKey } from "./keys.js";
import { getDocument } from "./live.js";

const SETTLE_MS = 60; // so that a held key doesn't ask for every frame that it passes
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Inspector {
  url = ""; // of cell 0 in frame 0
  #panel = document.getElementById("inspector");
  #shown = "";
  #timer;
  #isAsked = false; // whether the next answer is to a choice of cell, and not only to a new frame

  constructor(player, overlay) {
    Object.assign(this, { player, overlay });
    player.addEventListener("frame", () => this.#follow());
    document.addEventListener("click", (event) => {
      if (event.target.id === "picture" && overlay.scores) this.choose(overlay.cellAt(pointIn(event.target, event)));
      else if (event.target.id === "picture") player.toggle();
      else if (event.target.id === "close-inspector") this.close();
    });
    document.getElementById("player").addEventListener("keydown", (event) => this.#onPictureKey(event));
    onKey(["i"], "Inspect a cell; the arrow keys choose another", () => this.#open());
    onKey(["Escape"], "Stop inspecting", () => this.close());
  }

  choose(cell) {
    this.player.pause();
    this.overlay.cell = cell;
    this.#isAsked = true;
    this.player.redraw();
    this.#follow();
  }

  close() {
    if (this.#panel.contains(document.activeElement)) this.player.canvas.focus();
    this.overlay.cell = null;
    this.player.redraw();
    this.#follow();
  }

  #open() {
    if (!this.overlay.scores || this.player.position === null) return;
    this.player.canvas.focus();
    this.choose(this.overlay.cell ?? this.overlay.topCell(this.player.position));
  }

  #onPictureKey(event) {
    const { cell, scores } = this.overlay;
    if (event.target.id !== "picture") return;
    if (event.key === "Enter") this.#open();
    else if (cell !== null && event.key in MOVES) {
      const [columns, rows] = scores.shape;
      const [right, down] = MOVES[event.key];
      const keep = (value, count) => Math.min(Math.max(value, 0), count - 1);
      this.choose(keep(Math.floor(cell / columns) + down, rows) * columns + keep((cell % columns) + right, columns));
    } else return;
    event.preventDefault();
  }

  #follow() {
    clearTimeout(this.#timer);
    const { cell } = this.overlay;
    if (cell === null) {
      this.#panel.hidden = true;
      this.#shown = "";
    }
    if (!this.player.paused || this.player.position === null) return;
    this.#timer = setTimeout(async () => {
      const frame = this.player.position;
      const address = new URL(location);
      address.searchParams.set("frame", frame);
      if (cell === null) address.searchParams.delete("cell");
      else address.searchParams.set("cell", cell);
      if (address.href !== location.href) history.replaceState(null, "", address);

      const url = this.url.replace("/0/cells/0", `/${frame}/cells/${cell}`);
      if (cell === null || url === this.#shown) return;
      this.#shown = url;
      const answer = await getDocument(url);
      if (url !== this.#shown) return;
      if (!answer) this.#shown = "";
      this.#panel.querySelector("div").replaceChildren(...(answer?.body.childNodes ?? ["This cell could not be explained. Try again."]));
      this.#panel.hidden = false;
      if (this.#isAsked) this.#bringIntoView();
      this.#isAsked = false;
    }, SETTLE_MS);
  }

  /** Shows the answer's first lines, and as much of the picture as fits with them. */
  async #bringIntoView() {
    if (document.fullscreenElement) await document.exitFullscreen(); // only the player is on that screen
    this.#panel.scrollTop = 0;
    this.player.canvas.scrollIntoView({ block: "nearest" });
    this.#panel.querySelector("#answer")?.scrollIntoView({ block: "nearest" });
  }
}
