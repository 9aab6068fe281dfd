// The comment box: replying, editing and pinning. What is written there is kept in the browser until it is sent.
import { drawBox } from "./draw.js";
import { onKey } from "./keys.js";
import { completeMentions } from "./mentions.js";
import { complain } from "./page.js";
import { browserStore, tabStore } from "./storage.js";

const EMPTY = {
  text: "", // of the new comment
  replyTo: null, // { id, author }
  pin: null, // { frame, box }
  edits: {}, // the new text of each comment that is being edited, by the address that saves it
  editing: null, // the address of the edit that is in the box
  sending: null, // { text, editing, replyTo, pin }, as they were when the form was submitted
};

export function discuss(player, overlay) {
  unfoldLinkedComment();
  const form = document.getElementById("say");
  if (!form) return;
  const { text, parent, frame, box } = form.elements;
  const [mode, pin] = ["say-mode", "say-pin"].map((id) => document.getElementById(id));
  const action = form.getAttribute("action");
  const suggest = completeMentions(text, JSON.parse(form.dataset.people));
  const draft = browserStore.get(`draft:${action}`) ?? structuredClone(EMPTY);

  function keep() {
    const hasText = draft.text.trim() !== "" || Object.keys(draft.edits).length > 0;
    browserStore.set(`draft:${action}`, hasText || draft.pin ? draft : null);
    tabStore.set("unsent", hasText ? location.pathname + location.search : null);
  }

  function show() {
    const written = draft.editing ? draft.edits[draft.editing] : draft.text;
    if (text.value !== written) text.value = written;
    form.setAttribute("action", draft.editing ?? action);
    parent.value = draft.replyTo?.id ?? "";
    mode.hidden = !draft.editing && !draft.replyTo;
    mode.querySelector("span").textContent = draft.editing ? "Editing your comment" : `Replying to ${draft.replyTo?.author}`;
    form.querySelector(".pinning").hidden = Boolean(draft.editing);
    document.getElementById("send").textContent = draft.editing ? "Save" : draft.replyTo ? "Reply" : "Add comment";
    showPin(draft.editing ? null : draft.pin);
    suggest();
  }

  function showPin(place) {
    frame.value = place?.frame ?? "";
    box.value = place?.box ? JSON.stringify(place.box) : "";
    pin.hidden = !place;
    pin.querySelector("span").textContent = `Pinned to frame ${frame.value}${place?.box ? " and a region" : ""}`;
    overlay.drafts.comment = { first: place?.frame, last: place?.frame, box: place?.box };
    player.redraw();
  }

  function change(fields) {
    Object.assign(draft, fields);
    show();
    keep();
  }

  function beginEdit(button) {
    draft.edits[button.dataset.edit] ??= textOf(button);
    change({ editing: button.dataset.edit });
  }

  function cancel() {
    delete draft.edits[draft.editing];
    change(draft.editing ? { editing: null } : { replyTo: null });
  }

  async function pinHere(withRegion) {
    player.pause();
    if (player.position === null) return complain("There is no frame to pin it to yet.");
    const region = withRegion ? await drawBox(player.screen) : null;
    if (withRegion && !region) return;
    change({ pin: { frame: player.position, box: region } });
    text.focus();
  }

  /** Takes what was sent out of the draft, and leaves whatever was written or chosen while it was on its way. */
  function removeSent() {
    const sent = draft.sending;
    if (sent.editing && draft.edits[sent.editing] === sent.text) {
      delete draft.edits[sent.editing];
      if (draft.editing === sent.editing) draft.editing = null;
    } else if (!sent.editing) {
      if (draft.text.startsWith(sent.text)) draft.text = draft.text.slice(sent.text.length).trimStart();
      if (!draft.text && draft.replyTo?.id === sent.replyTo?.id) draft.replyTo = null;
      if (JSON.stringify(draft.pin) === JSON.stringify(sent.pin)) draft.pin = null;
    }
    change({ sending: null });
  }

  document.addEventListener("click", ({ target }) => {
    const { reply, edit, author } = target.dataset;
    if (reply) change({ replyTo: { id: reply, author }, editing: null });
    else if (edit) beginEdit(target);
    else if (target.matches("#say-mode button")) cancel();
    else if (target.matches("#say-pin button")) change({ pin: null });
    else if (target.matches(".pinning button")) pinHere(target.value === "region");
    if (reply || edit) text.focus();
  });
  text.addEventListener("input", () => {
    if (draft.editing) draft.edits[draft.editing] = text.value;
    else draft.text = text.value;
    keep();
  });
  form.addEventListener("submit", () => {
    if (form.ariaBusy) return; // page.js sends nothing until the last one is answered
    // A comment on a video is always about a frame.
    const needsPin = "pinned" in form.dataset && !draft.replyTo && !draft.editing && player.position !== null;
    if (needsPin) draft.pin ??= { frame: player.position, box: null };
    change({ sending: { text: text.value, editing: draft.editing, replyTo: draft.replyTo, pin: draft.pin } });
  });
  form.addEventListener("sent", removeSent);
  onKey(["m"], "Write a comment; Ctrl-Enter sends it", () => text.focus());

  pointToUnsent();
  // The user may have left before the answer came. The comment is then in the thread, and must not be offered again.
  const ownTexts = [...document.querySelectorAll("[data-edit]")].map(textOf);
  if (ownTexts.includes(draft.sending?.text.trim())) removeSent();
  else change({});
}

const textOf = (button) => button.closest(".comment").querySelector(".said").textContent;

/** Reminds the user of a comment that they left unsent on the last page with a comment box. */
function pointToUnsent() {
  const address = tabStore.take("unsent");
  if (!address || address.split("?")[0] === location.pathname) return;
  const reminder = document.getElementById("unsent");
  reminder.querySelector("a").href = address;
  reminder.hidden = false;
}

/** A notification's link names its comment, which may be in a resolved thread. */
function unfoldLinkedComment() {
  const comment = document.getElementById(location.hash.slice(1));
  comment?.closest("details")?.setAttribute("open", "");
  comment?.scrollIntoView({ block: "center" });
}
