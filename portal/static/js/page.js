// What every page shares: confirmations, copy buttons, forms that stay on the page, and saying so when a request fails.
import { refresh } from "./live.js";

const UNREACHABLE = "X-VAD can't be reached. Is the server running?";
const CAUSES = {
  403: "That wasn't allowed. Reload the page: your role or session may have changed.",
  404: "This is no longer here, or no longer yours to see.",
};
const trouble = document.getElementById("trouble");
const token = () => document.querySelector("[name=csrfmiddlewaretoken]");
let dismissal;

export function complain(message) {
  trouble.textContent = message;
  trouble.hidden = false;
  clearTimeout(dismissal);
  dismissal = setTimeout(() => (trouble.hidden = true), 8000);
}

const cause = (status) => CAUSES[status] ?? "That didn't work. Try again; the server's log says why.";
document.addEventListener("htmx:sendError", () => complain(UNREACHABLE));
document.addEventListener("htmx:responseError", ({ detail }) => complain(cause(detail.xhr.status)));

/** The answer, or null once the user has been told why there is none. `fields` is an object or a FormData. */
export async function post(url, fields) {
  const headers = { "X-CSRFToken": token().value };
  const response = await fetch(url, { method: "POST", headers, body: new URLSearchParams(fields) }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (response?.ok && answer) return answer;
  complain(answer?.detail ?? (response ? cause(response.redirected ? 403 : response.status) : UNREACHABLE));
  return null;
}

// A poll that replaced a button between press and release would swallow the click.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.requestConfig.verb === "get" && detail.target.querySelector("button:active")) detail.shouldSwap = false;
});

// The second click of a double click may land on the next page, and on another row's button there.
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (event.detail > 1 && button?.form && button.type === "submit") event.preventDefault();
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return event.preventDefault();
  // A token differs each time that it is served, so forms in live parts take theirs only now.
  if ("csrf" in form.dataset) form.append(token().cloneNode());
  if (!("send" in form.dataset)) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const answer = await post(form.getAttribute("action"), new FormData(form, event.submitter));
  form.ariaBusy = null;
  if (answer?.url) return location.assign(answer.url);
  if (answer) form.dispatchEvent(new Event("sent"));
  refresh();
});

document.addEventListener("change", ({ target }) => "submits" in target.dataset && target.form.requestSubmit());

document.addEventListener("click", async ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target) && !target.closest("a");
  if (!target.dataset?.copy) return;
  const field = document.querySelector(target.dataset.copy);
  field.select();
  // Only HTTPS and localhost have a clipboard; elsewhere the text is at least selected.
  await navigator.clipboard?.writeText(field.value).then(() => (target.textContent = "Copied"));
});

document.addEventListener("keydown", (event) => {
  const { key, ctrlKey, metaKey, target } = event;
  // On a closed menu these keys would each choose, and so send, the next option.
  if (target.matches("select[data-submits], #bulk select") && !(ctrlKey || metaKey) && /^(Arrow|Page|Home|End|.$)/.test(key)) {
    if (target.showPicker) event.preventDefault();
    target.showPicker?.();
  }
  if (key === "Escape") target.closest(".menu")?.removeAttribute("open");
  if (key === "Enter" && (ctrlKey || metaKey) && target.matches("textarea")) target.form.requestSubmit();
});
