// The Teach page: zones to ignore, and the sensitivity slider.
import { cornersOf, drawBox, drawShape } from "./draw.js";
import { tabStore } from "./storage.js";
import "./loops.js";

const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const byId = (id) => document.getElementById(id);

function showRate() {
  const slider = byId("rate");
  if (!slider) return;
  const stops = JSON.parse(slider.dataset.stops);
  const [{ rate, words, alarms, lost }, now] = [stops[slider.value], stops[slider.defaultValue]];
  const moved = slider.value !== slider.defaultValue;
  slider.form.elements.false_alarms.value = rate;
  slider.ariaValueText = byId("rate-words").textContent = words;
  byId("rate-alarms").textContent = moved ? `About ${plural(alarms, "alarm")}, where there are ${now.alarms} now` : `${plural(alarms, "alarm")} now`;
  Object.assign(byId("rate-lost"), { hidden: !lost, textContent: `${plural(lost, "confirmed alarm")} would go.` });
  byId("try-rate")?.toggleAttribute("disabled", !moved);
}

const without = (zones, others) => zones.filter((zone) => !others.some((other) => String(other) === String(zone)));

/** The saved zones, with what this person has drawn or removed. That outlasts leaving the page, and a new reference. */
function editZones(field, change) {
  const name = `zones:${field.form.dataset.scene}`;
  const saved = JSON.parse(field.dataset.saved);
  const { drawn, removed } = tabStore.get(name) ?? { drawn: [], removed: [] };
  const zones = change([...without(saved, removed), ...without(drawn, saved)]);
  tabStore.set(name, { drawn: without(zones, saved), removed: without(saved, zones) });
  return zones;
}

function showZones(change = (zones) => zones) {
  const field = byId("zones-drawn");
  if (!field) return;
  const zones = editZones(field, change);
  field.value = JSON.stringify(zones);
  const drawing = byId("zone-shapes");
  const { width, height } = drawing.ownerSVGElement.viewBox.baseVal;
  drawing.replaceChildren(...zones.map((zone) => {
    const shape = document.createElementNS(drawing.namespaceURI, "polygon");
    shape.setAttribute("class", "zone");
    shape.setAttribute("points", zone.map(([x, y]) => [x * width, y * height]).join(" "));
    return shape;
  }));
  byId("zone-list")?.replaceChildren(...zones.map((zone, index) => {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "plain danger", textContent: `Remove zone ${index + 1}` });
    const light = (on) => () => drawing.children[index]?.classList.toggle("spot", on);
    for (const [type, on] of Object.entries({ pointerenter: true, focus: true, pointerleave: false, blur: false })) button.addEventListener(type, light(on));
    button.addEventListener("click", () => {
      showZones((all) => all.toSpliced(index, 1));
      byId("add-box").focus();
    });
    return button;
  }));
  byId("try-zones")?.toggleAttribute("disabled", field.value === JSON.stringify(JSON.parse(field.dataset.saved)));
}

document.addEventListener("input", ({ target }) => target.id === "rate" && showRate());
document.addEventListener("click", async ({ target }) => {
  const draw = { "add-box": async (map) => ((box) => box && cornersOf(box))(await drawBox(map)), "add-shape": drawShape }[target.id];
  const zone = await draw?.(byId("zone-map"));
  if (zone) showZones((zones) => [...zones, zone]);
});
document.addEventListener("refreshed", () => (showRate(), byId("zone-shapes")?.children.length || showZones()));
showRate();
showZones();
