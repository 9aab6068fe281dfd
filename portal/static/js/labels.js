// A folder of labels is sent as a zip of what in it can be labels: a data set's footage stays here.
import { chosen, zipped } from "./folders.js";
import { complain } from "./page.js";

const picker = document.getElementById("label-folder");
picker?.addEventListener("change", uploadFolder);
if (picker?.files.length) uploadFolder(); // on a slow link, it can be chosen before this script has loaded

async function uploadFolder() {
  const { files } = picker.form.elements;
  const suffixes = files.accept.split(",");
  const isMask = (path) => path.split("/").at(-2).endsWith(picker.dataset.masks);
  const entries = chosen(picker).filter(({ path }) => isMask(path.toLowerCase()) || suffixes.some((end) => end !== ".zip" && path.toLowerCase().endsWith(end)));
  picker.value = "";
  if (!entries.length) return complain("That folder holds no labels.");
  const packed = new DataTransfer();
  packed.items.add(new File([await zipped(entries)], `${entries[0].path.split("/")[0]}.zip`));
  files.files = packed.files;
  picker.form.requestSubmit();
}
