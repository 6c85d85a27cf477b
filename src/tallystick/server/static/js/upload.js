// Adding files and folders to the workspace, by dropping or picking them.

import { fileRoute, request } from "./api.js";
import { byId, element } from "./dom.js";
import { counted, sentence, visible } from "./format.js";
import { complain, toast } from "./notices.js";
import { isTable, showTables } from "./workbook.js";

const MOST_FILES = 1000;
const MOST_NAMED = 5;
const EXISTS = 412;

let underWay = 0;

export function acceptUploads(workspace, onAdded) {
  const add = async (found) => {
    const prefix = workspace.directory && `${workspace.directory}/`;
    const added = await upload(withOwnNames(found).map(({ path, file }) => ({ path: prefix + path, file })));
    await workspace.refresh();
    if (added.length) onAdded();
    if (found.length === 1 && added.length && isTable(added[0])) await showTables(added[0]);
  };
  for (const [opener, picker] of [[byId("upload"), byId("picker")], [byId("upload-folder"), byId("folder-picker")]]) {
    opener.addEventListener("click", () => picker.click());
    picker.addEventListener("change", () => {
      const picked = [...picker.files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
      add(picked.filter(({ path }) => !path.split("/").includes(".git")));
      picker.value = "";
    });
  }
  addEventListener("beforeunload", (event) => underWay && event.preventDefault());
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").hidden = false;
  });
  byId("drop").addEventListener("dragleave", () => (byId("drop").hidden = true));
  addEventListener("drop", async (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    byId("drop").hidden = true;
    await add(await dropped(event.dataTransfer));
  });
}

async function dropped(transfer) {
  // The items can be read only until the first await.
  const items = [...transfer.items]
    .filter((item) => item.kind === "file")
    .map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const found = [];
  for (const [entry, file] of items) {
    if (entry?.isDirectory) await walk(entry, found);
    else found.push({ path: file.name, file });
  }
  return found;
}

/** What can't be read, such as a name that is not UTF-8, is found with no `file`. */
async function walk(entry, found) {
  if (entry.name === ".git" || found.length > MOST_FILES) return;
  const path = entry.fullPath.slice(1);
  try {
    if (entry.isFile) return found.push({ path, file: await new Promise((resolve, reject) => entry.file(resolve, reject)) });
    const reader = entry.createReader();
    for (;;) {
      const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
      if (!batch.length) return;
      for (const child of batch) await walk(child, found);
    }
  } catch {
    found.push({ path, file: null });
  }
}

/** Two files from different folders may have one name. The second becomes `data (2).csv`. */
function withOwnNames(found) {
  const [given, used] = [new Set(found.map(({ path }) => path)), new Set()];
  return found.map(({ path, file }) => {
    let name = path;
    for (let number = 2; used.has(name) || (name !== path && given.has(name)); number++) {
      name = path.replace(/(\.[^./]*)?$/, ` (${number})$1`);
    }
    used.add(name);
    return { path: name, file };
  });
}

/** Gives the paths that were added. Uploads belong to no run, so Undo could not bring back a replaced file. */
async function upload(files) {
  if (files.length > MOST_FILES) {
    complain(`Nothing was added: the page takes ${counted(MOST_FILES, "file")} at a time.`);
    return [];
  }
  const results = await sendAll(files, { "If-None-Match": "*" });
  const taken = results.filter(({ error }) => error?.status === EXISTS);
  const isReplacing = taken.length && confirm(`Replace ${named(taken.map(({ path }) => path))}? This can't be undone.`);
  const all = [...results.filter((each) => !taken.includes(each)), ...(isReplacing ? await sendAll(taken) : [])];
  const added = all.filter(({ error }) => !error).map(({ path }) => path);
  if (added.length) toast(`Added ${named(added)}.`);
  for (const [message, group] of Map.groupBy(all.filter(({ error }) => error), ({ error }) => error.message)) {
    complain(`Could not add ${named(group.map(({ path }) => path))}. ${sentence(message)}`);
  }
  return added;
}

async function sendAll(files, headers = {}) {
  const progress = element("p.toast.sending");
  byId("toasts").append(progress);
  underWay += 1;
  const results = [];
  for (const { path, file } of files) {
    progress.textContent = `Adding ${results.length + 1} of ${files.length}: ${visible(path)}…`;
    results.push({ path, file, error: await send(path, file, headers) });
  }
  underWay -= 1;
  progress.remove();
  return results;
}

/** Gives the error, if there is one. */
async function send(path, file, headers) {
  const isReadable = await file?.slice(0, 1).arrayBuffer().then(() => true, () => false);
  if (!isReadable) return new Error("The browser can't read it. If its name has unusual letters, rename it.");
  return request(fileRoute(path), { method: "PUT", body: file, headers }).then(() => null, (error) => error);
}

function named(paths) {
  const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : "";
  return visible(paths.slice(0, MOST_NAMED).join(", ")) + more;
}
