// The comment box: replying, editing, pinning and mentioning. It stands outside the threads, so a draft outlives their updates.
import { drawBox } from "./draw.js";
import { onKey } from "./keys.js";
import { complain } from "./page.js";

const SUGGESTIONS = 5;

export function discuss(player, overlay) {
  const form = document.getElementById("say");
  if (!form) return;
  const { text, parent, frame, box } = form.elements;
  const [mode, pin, suggestions] = ["say-mode", "say-pin", "suggestions"].map((id) => document.getElementById(id));
  const action = form.getAttribute("action");
  const people = JSON.parse(form.dataset.people);
  let draft = null; // what was being written when an edit began

  function setPin(at, region) {
    [frame.value, box.value] = [at ?? "", region ? JSON.stringify(region) : ""];
    pin.hidden = at === null;
    pin.querySelector("span").textContent = `Pinned to frame ${at}${region ? " and a region" : ""}`;
    overlay.drafts.comment = { first: at, last: at, box: region };
    player.redraw();
  }

  function setMode(words = "", { replyTo = "", edit = "", said = "" } = {}) {
    if (draft !== null) [text.value, draft] = [draft, null];
    if (edit) [draft, text.value] = [text.value, said];
    form.setAttribute("action", edit || action);
    parent.value = replyTo;
    mode.hidden = !words;
    mode.querySelector("span").textContent = words;
    form.querySelector(".pinning").hidden = !!edit;
    document.getElementById("send").textContent = edit ? "Save" : replyTo ? "Reply" : "Add comment";
    if (words) text.focus();
  }

  async function pinHere(withRegion) {
    player.pause();
    if (player.position === null) return complain("There is no frame to pin it to yet.");
    const region = withRegion ? await drawBox(player.screen) : null;
    if (withRegion && !region) return;
    setPin(player.position, region);
    text.focus();
  }

  function suggest() {
    const typed = text.value.slice(0, text.selectionStart).match(/(?:^|\s)@([^@\n]{0,40})$/)?.[1];
    const fits = (person) => [person.name, person.email].some((name) => name.toLowerCase().startsWith(typed.toLowerCase()));
    suggestions.replaceChildren(...(typed === undefined ? [] : people.filter(fits)).slice(0, SUGGESTIONS).map((person) => {
      const namesakes = people.filter(({ name }) => name.toLowerCase() === person.name.toLowerCase()).length > 1;
      const mention = `@${(!namesakes && person.name) || person.email}`;
      const button = Object.assign(document.createElement("button"), { type: "button", textContent: mention, title: person.email });
      button.addEventListener("click", () => {
        text.setRangeText(`${mention} `, text.selectionStart - typed.length - 1, text.selectionStart, "end");
        suggestions.replaceChildren();
        text.focus();
      });
      return button;
    }));
  }

  document.addEventListener("click", ({ target }) => {
    const { reply, edit, author } = target.dataset;
    if (reply) setMode(`Replying to ${author}`, { replyTo: reply });
    else if (edit) setMode("Editing your comment", { edit, said: target.closest(".comment").querySelector(".said").textContent });
    else if (target.matches("#say-mode button")) setMode();
    else if (target.matches("#say-pin button")) setPin(null);
    else if (target.matches(".pinning button")) pinHere(target.value === "region");
  });
  text.addEventListener("input", suggest);
  // A comment on a video is always about a frame.
  form.addEventListener("submit", () => "pinned" in form.dataset && !frame.value && !parent.value && draft === null && setPin(player.position));
  form.addEventListener("sent", () => {
    if (draft === null) setPin(null);
    text.value = "";
    setMode();
    suggest();
  });
  onKey(["m"], "Write a comment; Ctrl-Enter sends it", () => text.focus());
}
