// What was dropped or chosen, as files to upload. The rules are those of the command line.
import { downloadZip, predictLength } from "../vendor/client-zip/client-zip.js";

const isHidden = (path) => path.split("/").some((part) => part.startsWith(".") || part === "__MACOSX");
const suffix = (name) => name.slice(name.lastIndexOf(".")).toLowerCase();
const natural = new Intl.Collator("en", { numeric: true }).compare;

/** `{path, file}` for each file of an input. */
export const chosen = (input) => [...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));

/** Likewise, for all that is in and below what was dropped. A drop's items last only until the first `await`. */
export async function dropped({ items }) {
  const tops = [...items].filter(({ kind }) => kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  return (await Promise.all(tops.map(([entry, file]) => (entry?.isDirectory ? below(entry) : { path: file.name, file })))).flat();
}

async function below(entry) {
  if (entry.isFile) return { path: entry.fullPath.slice(1), file: await new Promise((...ends) => entry.file(...ends)) };
  const [reader, found] = [entry.createReader(), []];
  for (let batch; (batch = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    found.push(...(await Promise.all(batch.filter(({ name }) => !isHidden(name)).map(below))));
  }
  return found.flat();
}

/** The same bytes whenever the files are the same, so that its upload can be resumed. */
export const zipped = (entries) =>
  downloadZip(entries.map(({ path, file }) => ({ name: path, input: file, lastModified: new Date(2000, 0, 1) }))).blob();

/** `{name, fingerprint, length, content()}` for each video. A folder of pictures goes as one zip. */
export function footage(entries, { videos, images, masks }) {
  const folders = new Map();
  for (const entry of entries.filter(({ path }) => !isHidden(path)).sort((a, b) => natural(a.path, b.path))) {
    const folder = entry.path.slice(0, Math.max(0, entry.path.lastIndexOf("/")));
    if (!folders.has(folder)) folders.set(folder, []);
    folders.get(folder).push(entry.file);
  }
  return [...folders].flatMap(([folder, files]) => {
    const ending = (suffixes) => files.filter(({ name }) => suffixes.includes(suffix(name)));
    const pictures = ending(videos).length || folder.toLowerCase().endsWith(masks) ? [] : ending(images);
    const packed = ending([".zip"]).filter(({ name }) => !folders.has(`${folder}/${name.slice(0, -4)}`));
    // A file that is named outright is read whatever it is called.
    const single = folder || pictures[1] ? [...ending(videos), ...packed] : files;
    const found = single.map((file) => ({ ...described(file.name, [file]), length: file.size, content: async () => file }));
    return pictures[1] ? [asZip(`${folder.split("/").at(-1) || "Pictures"}.zip`, pictures), ...found] : found;
  });
}

function asZip(name, files) {
  const entries = files.map((file) => ({ path: file.name, file }));
  const length = Number(predictLength(files.map(({ name, size }) => ({ name, size }))));
  return { ...described(name, files), length, content: () => zipped(entries) };
}

function described(name, files) {
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const changed = files.reduce((latest, file) => Math.max(latest, file.lastModified), 0);
  return { name, fingerprint: [size, changed, name].join(" ") };
}
