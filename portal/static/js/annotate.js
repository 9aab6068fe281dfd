// Marking a span and a box that the detector missed. The keys always mark a new annotation, and each one that is
// being edited has a form of its own, so that neither can overwrite the other.
import { drawBox } from "./draw.js";
import { onKey } from "./keys.js";
import { refresh } from "./live.js";
import { complain, post } from "./page.js";

const BLANK = { start_frame: "", end_frame: "", box: "", category: "", note: "" };
const NAMES = Object.keys(BLANK);
const WHOLE_PICTURE = "0,0,1,1";

/** What the two kinds of form share. `saved` holds the values that it would be no loss to leave behind. */
class AnnotationForm {
  constructor(form, player, overlay, saved) {
    Object.assign(this, { form, player, overlay, saved });
    this.fill(saved);
    form.addEventListener("click", ({ target }) => {
      const button = target.closest("button");
      if (button?.dataset.sets) this.setEnd(button.dataset.sets);
      else if (button?.name === "draw") this.draw();
    });
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      if (form.ariaBusy) return;
      form.ariaBusy = "true";
      await this.save(this.values, event.submitter);
      form.ariaBusy = null;
      refresh();
    });
  }

  get values() {
    return Object.fromEntries(NAMES.map((name) => [name, this.form.elements[name].value]));
  }

  get isUnsaved() {
    return NAMES.some((name) => this.values[name] !== this.saved[name]);
  }

  fill(values) {
    for (const [name, value] of Object.entries(values)) this.form.elements[name].value = value;
    const box = JSON.parse(this.values.box || "null");
    const isDrawn = box !== null && String(box) !== WHOLE_PICTURE;
    this.overlay.drafts[this.form.id] = { first: 0, last: Infinity, box: isDrawn ? box : null };
    this.form.querySelector(".boxed").textContent = isDrawn ? "A box is drawn." : "With no box, it is the whole picture.";
    this.player.redraw();
  }

  setEnd(name) {
    const frame = this.player.position;
    if (frame === null) return;
    this.fill({ [name]: frame });
    const { start_frame: first, end_frame: last } = this.values;
    if (!first || !last || +first > +last) this.fill({ start_frame: frame, end_frame: frame });
    this.#unfold();
  }

  async draw() {
    this.player.pause();
    const box = this.player.screen && (await drawBox(this.player.screen));
    if (!box) return;
    this.fill({ box: JSON.stringify(box) });
    if (!this.values.start_frame) this.setEnd("start_frame");
    this.#unfold();
  }

  #unfold() {
    this.form.closest("details")?.setAttribute("open", "");
  }
}

class NewAnnotation extends AnnotationForm {
  constructor(form, player, overlay) {
    super(form, player, overlay, BLANK);
    form.addEventListener("reset", () => this.fill(BLANK));
  }

  async save(sent) {
    if (!(await post(this.form.getAttribute("action"), sent))) return;
    // Whatever was typed while it was on its way stays.
    const untouched = NAMES.filter((name) => this.values[name] === sent[name]);
    this.fill(Object.fromEntries(untouched.map((name) => [name, ""])));
  }
}

class AnnotationEdit extends AnnotationForm {
  #shown; // what the server compares with, to tell this form's changes from somebody else's

  /** `button` is the Edit button of an annotation in the list. */
  constructor(button, player, overlay) {
    const { first, last, box, mark: category, note } = button.closest("[data-mark]").dataset;
    const template = document.getElementById("annotation-edit");
    const form = template.content.firstElementChild.cloneNode(true);
    form.id = `form-${button.id}`;
    form.querySelector("h3").textContent = form.ariaLabel = `Editing “${category}” in frames ${first}–${last}`;
    template.before(form);
    super(form, player, overlay, { start_frame: first, end_frame: last, box, category, note });
    this.url = button.dataset.change;
    this.opener = button.id;
    this.#shown = { frames: [first, last], box, category, note };
    form.elements.cancel.addEventListener("click", () => this.#close());
  }

  async save(sent, button) {
    const url = button?.getAttribute("formaction") ?? this.url;
    const answer = await post(url, { ...sent, shown: JSON.stringify(this.#shown) });
    if (!answer) return;
    Object.assign(this.#shown, answer.shown);
    if (answer.conflict) return complain(answer.conflict);
    this.saved = sent;
    if (!this.isUnsaved) this.#close();
  }

  #close() {
    if (this.form.contains(document.activeElement)) document.getElementById(this.opener)?.focus();
    this.fill({ box: "" });
    this.form.remove();
  }
}

export function annotate(player, overlay) {
  const form = document.getElementById("annotate");
  if (!form) return;
  const fresh = new NewAnnotation(form, player, overlay);
  const edits = new Map(); // by the id of the button that opened each

  document.addEventListener("click", ({ target }) => {
    if (!target.dataset.change) return;
    if (!edits.get(target.id)?.form.isConnected) edits.set(target.id, new AnnotationEdit(target, player, overlay));
    edits.get(target.id).form.elements.category.focus();
  });
  addEventListener("beforeunload", (event) => {
    if ([fresh, ...edits.values()].some((each) => each.form.isConnected && each.isUnsaved)) event.preventDefault();
  });
  onKey(["[", "]"], "Start, end a new annotation at this frame", ({ key }) => fresh.setEnd(key === "[" ? "start_frame" : "end_frame"));
  onKey(["b"], "Draw its box", () => fresh.draw());
}
