// Drawing on a picture, by pointer or keyboard. Points are [x, y] in fractions of it; Esc gives null.
const STEP = 0.02;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SMALLEST = 0.004;

const within = (value) => +Math.min(Math.max(value, 0), 1).toFixed(4);

export const cornersOf = ([left, top, right, bottom]) => [[left, top], [right, top], [right, bottom], [left, bottom]];

export function pointIn(element, { clientX, clientY }) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [within((clientX - left) / width), within((clientY - top) / height)];
}

/** `handle(sheet, show, finish)` listens to the sheet that is laid over the picture. */
function sketch(picture, advice, handle) {
  picture.querySelector(".drawing")?.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
  const opener = document.activeElement;
  const sheet = picture.appendChild(document.getElementById("drawing").content.firstElementChild.cloneNode(true));
  sheet.ariaLabel = sheet.querySelector("p").textContent = advice;
  sheet.focus();
  sheet.addEventListener("pointerdown", () => sheet.classList.add("begun"));
  return new Promise((resolve) => {
    const finish = (shape) => (sheet.remove(), opener.focus(), resolve(shape));
    sheet.addEventListener("keydown", (event) => {
      if (event.key === "Tab") return;
      event.preventDefault();
      if (event.key === "Escape") finish(null);
    });
    handle(sheet, (corners) => sheet.querySelector("polygon").setAttribute("points", corners.join(" ")), finish);
  });
}

/** Gives [left, top, right, bottom]. */
export function drawBox(picture) {
  const advice = "Drag out a box. Or use the arrow keys, with Shift to resize, then Enter. Esc cancels.";
  return sketch(picture, advice, (sheet, show, finish) => {
    let [from, to] = [[0.4, 0.4], [0.6, 0.6]];
    const box = () => [0, 1, 0, 1].map((axis, n) => (n < 2 ? Math.min : Math.max)(from[axis], to[axis]));
    const accept = () => box()[2] - box()[0] > SMALLEST && box()[3] - box()[1] > SMALLEST && finish(box());
    sheet.addEventListener("pointerdown", (event) => {
      sheet.setPointerCapture(event.pointerId);
      from = to = pointIn(sheet, event);
    });
    sheet.addEventListener("pointermove", (event) => {
      if (!sheet.hasPointerCapture(event.pointerId)) return;
      to = pointIn(sheet, event);
      show(cornersOf(box()));
    });
    sheet.addEventListener("pointerup", accept);
    sheet.addEventListener("keydown", ({ key, shiftKey }) => {
      if (key === "Enter") return accept();
      const moved = (point) => point.map((value, axis) => within(value + STEP * (ARROWS[key]?.[axis] ?? 0)));
      [from, to] = [shiftKey ? from : moved(from), moved(to)];
      show(cornersOf(box()));
    });
  });
}

/** Gives the corners. */
export function drawShape(picture) {
  const advice = "Click each corner, and the last twice. Or use the arrow keys and Space, then Enter. Esc cancels.";
  return sketch(picture, advice, (sheet, show, finish) => {
    const corners = [];
    let at = [0.5, 0.5];
    const near = (corner) => corner && Math.hypot(corner[0] - at[0], corner[1] - at[1]) < 0.015;
    const add = () => (near(corners.at(-1)) || near(corners[0]) ? corners.length > 2 && finish(corners) : corners.push(at));
    const follow = () => show(corners.length ? [...corners, at] : cornersOf([...at, ...at.map((value) => value + 0.01)]));
    sheet.addEventListener("pointermove", (event) => ((at = pointIn(sheet, event)), follow()));
    sheet.addEventListener("click", (event) => ((at = pointIn(sheet, event)), add(), follow()));
    sheet.addEventListener("keydown", ({ key }) => {
      if (key === "Enter" && corners.length > 2) return finish(corners);
      if (key === " ") add();
      at = at.map((value, axis) => within(value + STEP * (ARROWS[key]?.[axis] ?? 0)));
      follow();
    });
  });
}
