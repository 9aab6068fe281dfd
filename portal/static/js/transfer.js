// One resumable upload and its row. It outlasts a dropped connection, and after a reload waits for its file.
import { getJSON } from "./live.js";
import { post } from "./page.js";

const CHUNK_BYTES = [32e6, 1e6]; // the second is for a proxy that refuses the first, as nginx does by default
const RETRY_MS = [0, 500, 1000, ...Array(200).fill(3000)];
const CHECK_MS = 1000;
const headers = () => ({ "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value });
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
let chunkSize = CHUNK_BYTES[0];

/** Sends "stored", "rate" when one has been given, and "resume". */
export class Transfer extends EventTarget {
  url = null;
  needsRate = false;
  cancelled = false;
  #stop = () => {};

  constructor(form, name) {
    super();
    Object.assign(this, { form, name, row: document.getElementById("upload-row").content.firstElementChild.cloneNode(true) });
    this.#part("progress").ariaLabel = name;
    this.#part(".cancel").addEventListener("click", () => this.cancel());
    this.#part(".resume").addEventListener("click", () => this.dispatchEvent(new Event("resume")));
    this.#part("form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.dispatchEvent(new CustomEvent("rate", { detail: this.#part("input").value }));
    });
    form.parentElement.querySelector(".uploads").append(this.row);
    this.show("sending", name);
  }

  /** `state` decides which controls the row has. */
  show(state, text, level) {
    this.row.dataset.state = state;
    this.row.className = level ? `notice ${level}` : "";
    this.#part(".name").textContent = text;
    for (const part of this.row.querySelectorAll("[data-for]")) part.hidden = !part.dataset.for.split(" ").includes(state);
    this.#part(".cancel").textContent = { ended: "Dismiss", sending: "Cancel" }[state] ?? "Discard";
  }

  async send({ content, fingerprint }, fps) {
    this.show("sending", this.name);
    const file = await content().catch(() => null);
    if (this.cancelled) return;
    if (!file) return this.show("stopped", `${this.name}: its pictures can't be read. Zip the folder, and add that.`, "error");
    const error = await new Promise((resolve) => {
      const upload = new tus.Upload(file, {
        endpoint: this.form.action,
        uploadUrl: this.url,
        metadata: { filename: this.name, purpose: this.form.dataset.purpose, fps, fingerprint },
        headers: headers(),
        chunkSize,
        retryDelays: RETRY_MS,
        storeFingerprintForResuming: false, // the server lists what is unfinished
        onUploadUrlAvailable: () => (this.url = upload.url),
        onProgress: (sent, total) => {
          this.#part("progress").value = sent / total;
          this.#part(".name").textContent = sent < total ? this.name : `${this.name}: checking it…`;
        },
        onShouldRetry: ({ originalResponse, originalRequest }) => {
          const status = originalResponse?.getStatus() ?? 0;
          if (status === 413 && originalRequest.getMethod() === "PATCH" && upload.options.chunkSize > CHUNK_BYTES[1]) {
            return Boolean((upload.options.chunkSize = chunkSize = CHUNK_BYTES[1]));
          }
          const passing = [0, 408, 409, 502, 503, 504].includes(status);
          if (passing) this.#part(".name").textContent = `${this.name}: the connection dropped. Trying again…`;
          return passing;
        },
        onSuccess: () => resolve(null),
        onError: resolve,
      });
      this.#stop = () => upload.abort().then(resolve);
      upload.start();
    });
    if (!this.cancelled) await this.settle(this.url && (await getJSON(this.url)), said(error));
  }

  async giveRate(fps) {
    this.needsRate = false;
    this.show("sending", `${this.name}: checking it…`);
    await this.settle((await post(this.url, { fps })) ?? (await getJSON(this.url)));
  }

  /** Shows what the server says has become of it, waiting while a whole file is being checked. */
  async settle(outcome, problem) {
    while (!problem && outcome?.stage === "receiving" && outcome.offset === outcome.length && !this.cancelled) {
      await pause(CHECK_MS);
      outcome = await getJSON(this.url);
    }
    this.needsRate = outcome?.stage === "needs_rate";
    if (this.needsRate) return this.show("rate", outcome.detail, "warning");
    if (outcome?.stage === "done") {
      outcome.detail ? this.show("ended", outcome.detail, "warning") : this.row.remove();
      return this.dispatchEvent(new CustomEvent("stored", { detail: outcome }));
    }
    if (outcome?.stage === "refused" || (problem && !this.url)) return this.show("ended", problem ?? outcome.detail, "error");
    this.show("stopped", problem ?? `${this.name}: the upload has stopped. What has arrived is kept.`, "error");
  }

  cancel() {
    this.cancelled = true;
    this.#stop();
    if (this.url) fetch(this.url, { method: "DELETE", headers: { ...headers(), "Tus-Resumable": "1.0.0" } }).catch(() => {});
    this.row.remove();
  }

  #part(selector) {
    return this.row.querySelector(selector);
  }
}

function said(error) {
  try {
    return JSON.parse(error.originalResponse.getBody()).detail;
  } catch {
    return undefined; // no answer, or a proxy's
  }
}
