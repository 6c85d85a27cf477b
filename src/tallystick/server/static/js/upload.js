// Adding files and folders to the workspace, by dropping or picking them.

import { fileRoute, request } from "./api.js";
import { byId } from "./dom.js";
import { folderOf, listing } from "./files.js";
import { counted, sentence, visible } from "./format.js";
import { complain, toast } from "./notices.js";

const MOST_FILES = 1000;
const MOST_NAMED = 5;

export function acceptUploads(workspace) {
  const picker = byId("picker");
  const add = async (found) => {
    const prefix = workspace.directory && `${workspace.directory}/`;
    await upload(found.map(({ path, file }) => ({ path: prefix + path, file })));
    await workspace.refresh();
  };
  byId("upload").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    add([...picker.files].map((file) => ({ path: file.name, file })));
    picker.value = "";
  });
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

async function walk(entry, found) {
  if (entry.name === ".git" || found.length > MOST_FILES) return;
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return found.push({ path: entry.fullPath.slice(1), file });
  }
  const reader = entry.createReader();
  for (;;) {
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return;
    for (const child of batch) await walk(child, found);
  }
}

async function upload(files) {
  if (files.length > MOST_FILES) {
    return complain(`Nothing was added: the page takes ${counted(MOST_FILES, "file")} at a time.`);
  }
  const taken = await alreadyThere(files.map(({ path }) => path));
  const isReplacing = taken.length && confirm(`Replace ${named(taken)}? This can't be undone.`);
  const [added, failures] = [[], []];
  for (const { path, file } of files) {
    if (taken.includes(path) && !isReplacing) continue;
    try {
      await request(fileRoute(path), { method: "PUT", body: file });
      added.push(path);
    } catch (error) {
      failures.push({ path, error });
    }
  }
  if (added.length) toast(`Added ${named(added)}.`);
  for (const [message, group] of Map.groupBy(failures, ({ error }) => error.message)) {
    complain(`Could not add ${named(group.map(({ path }) => path))}. ${sentence(message)}`);
  }
}

/** Uploads belong to no run, so Undo could not bring back a file that one replaced. */
async function alreadyThere(paths) {
  const taken = [];
  for (const [folder, inFolder] of Map.groupBy(paths, folderOf)) {
    const { files, truncated } = await listing(folder).catch((error) => {
      if (error.status === 400 || error.status === 404) return { files: [] };
      throw error;
    });
    const listed = new Set(files.map((file) => file.path));
    taken.push(...inFolder.filter((path) => truncated || listed.has(path)));
  }
  return taken;
}

function named(paths) {
  const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : "";
  return visible(paths.slice(0, MOST_NAMED).join(", ")) + more;
}
