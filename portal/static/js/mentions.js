// Completes a teammate's name after @, by mouse or by keyboard.
const MOST_SUGGESTIONS = 5;

/** `people` are { name, email, mention }, where `mention` is what to write. */
export function completeMentions(text, people) {
  const list = document.getElementById("suggestions");
  const nobody = document.getElementById("no-teammate");
  const typedName = () => text.value.slice(0, text.selectionStart).match(/(?<![\p{L}\p{N}_])@(?!\s)([^@\n]{0,40})$/u)?.[1];
  let selected = 0;

  function suggest() {
    const typed = typedName();
    const hasWord = (words) => ` ${words}`.toLowerCase().includes(` ${typed.toLowerCase()}`);
    const found = typed === undefined ? [] : people.filter(({ name, email }) => hasWord(name) || hasWord(email));
    show(found.slice(0, MOST_SUGGESTIONS));
    nobody.hidden = found.length > 0 || !/^[\p{L}\p{N}_]+$/u.test(typed ?? "");
    nobody.textContent = nobody.hidden ? "" : `Nobody in the team is called @${typed}.`;
  }

  function show(found) {
    list.replaceChildren(...found.map(option));
    list.hidden = !found.length;
    select(0);
  }

  function option({ name, email, mention }, index) {
    const button = document.createElement("button");
    Object.assign(button, { id: `suggestion-${index}`, type: "button", tabIndex: -1, value: mention, title: email });
    button.textContent = name && mention !== `@${name}` ? `${name} (${email})` : mention;
    button.setAttribute("role", "option");
    return button;
  }

  function select(index) {
    const options = [...list.children];
    selected = (index + options.length) % options.length;
    options.forEach((each, place) => each.setAttribute("aria-selected", place === selected));
    if (options.length) text.setAttribute("aria-activedescendant", options[selected].id);
    else text.removeAttribute("aria-activedescendant");
  }

  function accept({ value }) {
    const typed = typedName();
    if (typed !== undefined) text.setRangeText(`${value} `, text.selectionStart - typed.length - 1, text.selectionStart, "end");
    text.focus();
    text.dispatchEvent(new Event("input"));
  }

  text.addEventListener("input", suggest);
  text.addEventListener("click", suggest);
  text.addEventListener("keyup", ({ key }) => /^(ArrowLeft|ArrowRight|Home|End)$/.test(key) && suggest());
  text.addEventListener("keydown", (event) => {
    if (list.hidden || event.isComposing || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (event.key === "ArrowDown") select(selected + 1);
    else if (event.key === "ArrowUp") select(selected - 1);
    else if (event.key === "Enter" || event.key === "Tab") accept(list.children[selected]);
    else if (event.key === "Escape") show([]);
    else return;
    event.preventDefault();
  });
  list.addEventListener("click", ({ target }) => target.matches("button") && accept(target));
  return suggest;
}
