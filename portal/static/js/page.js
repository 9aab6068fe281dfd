// What every page shares: confirmations, copy buttons, and saying so when a request fails.
const trouble = document.getElementById("trouble");
let dismissal;

export function complain(message) {
  trouble.textContent = message;
  trouble.hidden = false;
  clearTimeout(dismissal);
  dismissal = setTimeout(() => (trouble.hidden = true), 8000);
}

document.addEventListener("htmx:sendError", () => complain("X-VAD can't be reached. Is the server running?"));
document.addEventListener("htmx:responseError", ({ detail }) => {
  const causes = {
    403: "That wasn't allowed. Reload the page: your role or session may have changed.",
    404: "This is no longer here, or no longer yours to see.",
  };
  complain(causes[detail.xhr.status] ?? "That didn't work. Try again; the server's log says why.");
});

// A poll that replaced a button between press and release would swallow the click.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.requestConfig.verb === "get" && detail.target.querySelector("button:active")) detail.shouldSwap = false;
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset?.copy) return;
  const field = document.querySelector(target.dataset.copy);
  field.select();
  // Only HTTPS and localhost have a clipboard; elsewhere the text is at least selected.
  await navigator.clipboard?.writeText(field.value).then(() => (target.textContent = "Copied"));
});

document.addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
  if (key === "Enter" && (ctrlKey || metaKey) && target.matches("textarea")) target.form.requestSubmit();
});
