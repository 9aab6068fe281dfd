// Keyboard shortcuts, and the list of them under "?".
const NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };
const actions = new Map();
const help = document.getElementById("keys");

export function onKey(keys, meaning, action) {
  const [term, text] = ["dt", "dd"].map((tag) => help.querySelector("dl").appendChild(document.createElement(tag)));
  text.textContent = meaning;
  for (const key of keys) {
    actions.set(key, action);
    term.appendChild(document.createElement("kbd")).textContent = NAMES[key] ?? key;
  }
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (target.matches("textarea, select, input:not([type=checkbox], [type=range])")) return key === "Escape" && target.blur();
  // These keys already mean something to whatever has the focus.
  if ([" ", "Enter"].includes(key) && target.matches("a, button, summary, input")) return;
  if (key.startsWith("Arrow") && target.matches("[type=range]")) return;
  if (key === "?") help.showModal();
  else if (actions.has(key)) actions.get(key)(event);
  else return;
  event.preventDefault();
});

document.addEventListener("click", ({ target }) => target.closest("#show-keys") && help.showModal());
