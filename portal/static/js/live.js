// Keeps a page up to date: the parts marked `data-live` follow the server, and `data-waiting` asks again soon.
import { arrivedBy } from "./storage.js";

const PULSE_MS = 2000;
const WAITING_MS = 700;

const served = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.outerHTML]));
let extras = () => null;
let latest = 0;
let waiting;

export async function getJSON(url) {
  const response = await fetch(url).catch(() => null);
  return response?.ok ? response.json().catch(() => null) : null;
}

/** The header tells the server that a script is asking, and that nobody has opened the page. */
export async function getDocument(url) {
  const response = await fetch(url, { headers: { "X-Refresh": "true" } }).catch(() => null);
  return response?.ok && !response.redirected ? new DOMParser().parseFromString(await response.text(), "text/html") : null;
}

/** For a page that is sometimes better refreshed with more in its query. */
export function refreshWith(query) {
  extras = query;
}

export async function refresh() {
  const turn = ++latest;
  const [url, extra] = [new URL(location), extras()];
  for (const [name, value] of Object.entries(extra || {})) url.searchParams.set(name, value);
  const page = await getDocument(url);
  if (turn !== latest) return;
  if (!extra !== !extras()) return refresh();
  for (const fresh of page?.querySelectorAll("[data-live]") ?? []) {
    const part = document.getElementById(fresh.id);
    if (!part || served.get(fresh.id) === fresh.outerHTML) continue;
    for (const each of [fresh, ...fresh.querySelectorAll("[data-live]")]) served.set(each.id, each.outerHTML);
    const focused = part.contains(document.activeElement) && document.activeElement.id;
    const opened = [...part.querySelectorAll("details[id][open]")];
    part.replaceWith(fresh.cloneNode(true));
    for (const { id } of opened) document.getElementById(id)?.setAttribute("open", "");
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }
  if (page) document.dispatchEvent(new Event("refreshed"));
  wait();
}

function wait() {
  clearTimeout(waiting);
  if (document.querySelector("[data-waiting]")) waiting = setTimeout(refresh, WAITING_MS);
}

async function pulse() {
  const { dataset } = document.body;
  const now = !document.hidden && (await getJSON(dataset.pulse));
  if (now) {
    Object.assign(document.getElementById("unread"), { textContent: now.unread, hidden: !now.unread });
    if (dataset.revision && +dataset.revision !== now.revision) {
      dataset.revision = now.revision;
      await refresh();
    }
  }
  setTimeout(pulse, PULSE_MS);
}

if (document.body.dataset.pulse) setTimeout(pulse, PULSE_MS);
document.body.addEventListener("scene-changed", () => served.size && refresh()); // from a scene's progress bar
// Back shows a page as it was when it was left, or first served.
addEventListener("pageshow", ({ persisted }) => (persisted || arrivedBy === "back_forward") && served.size && refresh());
wait();
