// Saves verdicts in the order in which they were given, so that nobody has to wait for the server between keys.
// A change is { id, verdict, was }, where `was` is what the user saw. An empty verdict takes back the user's own,
// and `leaves` then says which verdict is left. With `undo`, `was` is being undone and `verdict` came before it.
import { refresh } from "./live.js";
import { post } from "./page.js";

const LOADING_MS = 15_000; // after which a page that has not arrived is taken to have been stopped
const url = document.getElementById("toast").dataset.url;
const question = document.getElementById("conflict");
const warning = document.getElementById("unsaved");

const queue = new Set(); // a list of changes for each press
const answered = new Map(); // the server's verdict for each alarm, until the page has been refreshed
let failed = [];
let lastSave = Promise.resolve();
let departure = null; // what leaves the page once the queue is empty
let loadingUntil = 0;

const queued = () => [...queue].flat();
const isLoading = () => Date.now() < loadingUntil;

/** The latest change to this alarm that is still on its way. */
export const pendingChange = (id) => queued().findLast((change) => change.id === id);

/** The verdict to show for an alarm, given the one that the page was served with. */
export function shownVerdict(id, served) {
  const change = pendingChange(id);
  return change?.leaves ?? change?.verdict ?? answered.get(id) ?? served;
}

/** Queues the changes, and resolves to those that were not made: { declined, unsaved }. */
export function save(changes) {
  failed = failed.filter(({ id }) => !changes.some((change) => change.id === id));
  queue.add(changes);
  announce();
  lastSave = lastSave.then(async () => {
    const outcome = queue.has(changes) ? await send(changes) : { declined: [], unsaved: [] };
    queue.delete(changes);
    failed.push(...outcome.unsaved.filter(({ id }) => !pendingChange(id)));
    if (outcome.declined.length || outcome.unsaved.length) departure = null;
    announce();
    if (!queue.size) (departure ? depart : refresh)();
    return outcome;
  });
  return lastSave;
}

async function send(changes) {
  const answer = await post(url, { verdicts: JSON.stringify(changes) });
  if (!answer) return { declined: [], unsaved: changes };
  for (const { id } of changes) answered.set(id, answer.verdicts[id]);
  // There is nothing to ask about a change that a later press has already replaced.
  const isReplaced = (id) => queued().filter((change) => change.id === id).length > 1;
  const conflicts = answer.conflicts.filter(({ id }) => !isReplaced(id));
  const contested = changes.filter(({ id }) => conflicts.some((conflict) => conflict.id === id));
  if (!contested.length || !(await askToReplace(conflicts))) return { declined: contested, unsaved: [] };
  return send(contested.map((change) => ({ ...change, was: answer.verdicts[change.id] })));
}

function askToReplace([first, ...others]) {
  question.querySelector("p").textContent = first.detail + (others.length ? ` ${others.length} more have changed too.` : "");
  question.returnValue = "";
  question.showModal();
  return new Promise((resolve) => question.addEventListener("close", () => resolve(question.returnValue === "replace"), { once: true }));
}

function announce() {
  warning.hidden = !failed.length;
  warning.querySelector("span").textContent = failed.length === 1 ? "1 verdict was not saved." : `${failed.length} verdicts were not saved.`;
  document.dispatchEvent(new Event("verdicts-changed"));
}

function depart() {
  const leave = departure;
  departure = null;
  leave();
}

function leaveWhenSaved(leave) {
  departure = leave;
  if (!queue.size) depart();
}

/** Goes to another page once every verdict is saved, and stays if one is not. */
export function goTo(address) {
  leaveWhenSaved(() => {
    loadingUntil = Date.now() + LOADING_MS;
    location.assign(address);
  });
}

export const isLeaving = () => departure !== null || isLoading();

export function stay() {
  if (isLoading()) stop();
  departure = null;
  loadingUntil = 0;
}

warning.addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  // Each goes by itself, so that an alarm which is gone does not hold back the others.
  for (const change of failed.splice(0)) {
    if (target.value === "retry") save([change]);
  }
  announce();
});

document.addEventListener("refreshed", () => {
  if (!queue.size) answered.clear();
  announce();
});

// Links and forms that leave the page wait for the queue.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || !queue.size || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  leaveWhenSaved(() => link.click());
});
addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (!queue.size || form.matches("[method=dialog], [data-send]")) return;
  event.preventDefault();
  event.stopPropagation();
  leaveWhenSaved(() => form.requestSubmit(submitter));
}, { capture: true });

// Back, reloading and closing cannot be made to wait. The browser asks first, and what is left goes in one last request.
addEventListener("beforeunload", (event) => {
  if (!queue.size && !failed.length) return;
  loadingUntil = 0;
  event.preventDefault();
});
addEventListener("pagehide", () => {
  const changes = [...failed.splice(0), ...queued()];
  queue.clear();
  departure = null;
  loadingUntil = 0;
  if (!changes.length) return;
  const csrfmiddlewaretoken = document.querySelector("[name=csrfmiddlewaretoken]").value;
  navigator.sendBeacon(url, new URLSearchParams({ csrfmiddlewaretoken, verdicts: JSON.stringify(changes) }));
});
