// A scene's Clock tab: patterns and the browser's zone are offered, and taken with a click.
const zone = document.getElementById("time-zone");
const offer = document.getElementById("own-zone");

function fill(field, value) {
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
Object.assign(offer, { textContent: `Use this browser's, ${own}`, hidden: Boolean(zone.value) });
offer.addEventListener("click", () => fill(zone, own));
document.addEventListener("click", ({ target }) => {
  const { pattern, nameZone } = target.dataset ?? {};
  if (nameZone) fill(document.getElementById("name-zone"), nameZone);
  if (pattern) fill(document.getElementById("name-pattern"), pattern);
});

// A refused form is shown at the address that it was sent to, which has no page for live parts to follow.
if (location.pathname.endsWith("/save")) history.replaceState(null, "", location.pathname.slice(0, -"/save".length));
