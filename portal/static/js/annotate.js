// Marking a span and a box that the detector missed.
import { drawBox } from "./draw.js";
import { onKey } from "./keys.js";

export function annotate(player, overlay) {
  const form = document.getElementById("annotate");
  if (!form) return;
  const { start_frame: first, end_frame: last, box, category, note } = form.elements;
  const action = form.getAttribute("action");
  const folder = form.closest("details");

  function show() {
    const drawn = box.value && JSON.parse(box.value);
    overlay.drafts.annotation = { first: 0, last: Infinity, box: drawn };
    document.getElementById("boxed").textContent = drawn ? "A box is drawn." : "With no box, it is the whole picture.";
    player.redraw();
  }

  function setEnd(field) {
    if (player.position === null) return;
    folder.open = true;
    field.value = player.position;
    const other = field === first ? last : first;
    if (!other.value || +first.value > +last.value) other.value = field.value;
  }

  async function draw() {
    player.pause();
    const drawn = player.screen && (await drawBox(player.screen));
    if (!drawn) return;
    box.value = JSON.stringify(drawn);
    if (!first.value) setEnd(first);
    folder.open = true;
    show();
  }

  form.addEventListener("reset", () => {
    box.value = "";
    form.setAttribute("action", action);
    show();
  });
  form.addEventListener("sent", () => form.reset());
  document.addEventListener("click", ({ target }) => {
    if (target.dataset.sets) setEnd(form.elements[target.dataset.sets]);
    else if (target.id === "draw-box") draw();
    else if (target.dataset.change) {
      const marked = target.closest("[data-mark]").dataset;
      [first.value, last.value, box.value, category.value, note.value] = [marked.first, marked.last, marked.box, marked.mark, marked.note];
      form.setAttribute("action", target.dataset.change);
      folder.open = true;
      category.focus();
      show();
    }
  });
  onKey(["[", "]"], "Start, end an annotation at this frame", ({ key }) => setEnd(key === "[" ? first : last));
  onKey(["b"], "Draw its box", draw);
}
