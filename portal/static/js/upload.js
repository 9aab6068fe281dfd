// Drag-and-drop upload: a row for each file, a few at a time, each failing or finishing on its own.
import { complain } from "./page.js";

const AT_ONCE = 2;
const waiting = [];
let sending = 0;

function add(form, file) {
  const row = document.getElementById("upload-row").content.firstElementChild.cloneNode(true);
  const body = new FormData(form);
  body.append("fps", document.getElementById("fps")?.value ?? "");
  body.append("file", file);
  const upload = { url: form.action, name: file.name, body, row };
  row.querySelector(".name").textContent = file.name;
  row.querySelector("progress").value = 0;
  row.querySelector("progress").ariaLabel = file.name;
  row.querySelector("button").addEventListener("click", () => {
    if (waiting.includes(upload)) waiting.splice(waiting.indexOf(upload), 1);
    upload.request?.abort();
    row.remove();
  });
  form.querySelector(".uploads").append(row);
  waiting.push(upload);
  next();
}

function next() {
  while (sending < AT_ONCE && waiting.length) send(waiting.shift());
}

function send(upload) {
  const request = (upload.request = new XMLHttpRequest());
  request.open("POST", upload.url);
  request.responseType = "json";
  request.upload.addEventListener("progress", ({ loaded, total }) => {
    upload.row.querySelector("progress").value = loaded / total;
  });
  request.addEventListener("loadend", () => {
    sending -= 1;
    // A sign-in page also answers 200, but not in JSON.
    const stored = request.status === 200 && request.response;
    const unsent = `${upload.name}: the upload didn't go through. Reload the page, and add it again.`;
    report(upload.row, request.response?.detail ?? unsent, stored ? "warning" : "error");
    if (stored) document.body.dispatchEvent(new Event("uploaded"));
    next();
    if (stored?.url && !sending) location.assign(stored.url);
  });
  sending += 1;
  request.send(upload.body);
}

function report(row, message, level) {
  if (!message) return row.remove();
  row.classList.add("notice", level);
  row.querySelector(".name").textContent = message;
  row.querySelector("progress").remove();
  row.querySelector("button").textContent = "Dismiss";
}

for (const form of document.querySelectorAll(".uploader")) {
  const zone = form.querySelector(".dropzone");
  const picker = zone.querySelector("input");
  picker.addEventListener("change", () => {
    for (const file of picker.files) add(form, file);
    picker.value = "";
  });
  const section = form.closest("section");
  section.addEventListener("dragover", () => zone.classList.add("over"));
  section.addEventListener("dragleave", () => zone.classList.remove("over"));
  section.addEventListener("drop", ({ dataTransfer }) => {
    zone.classList.remove("over");
    for (const item of dataTransfer.items) {
      if (item.webkitGetAsEntry()?.isDirectory) complain("Open the folder, and drop the videos in it.");
      else if (item.kind === "file") add(form, item.getAsFile());
    }
  });
}

// Left alone, the browser opens a file that misses its target, and the page goes with every upload on it.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
addEventListener("beforeunload", (event) => sending && event.preventDefault());

// Fit and Score wait for the uploads, or they would cover only part of the footage.
document.addEventListener("htmx:confirm", (event) => {
  const button = event.target.querySelector(":scope > [data-after-uploads]");
  if (!button || !sending) return;
  event.preventDefault();
  complain("Footage is still uploading. Press that again when it has finished.");
});
