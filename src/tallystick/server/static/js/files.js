// The workspace's files, one folder at a time.

import { get } from "./api.js";
import { button, byId, element, fill } from "./dom.js";
import { download } from "./download.js";
import { sentence, size, visible } from "./format.js";
import { isTable, showTables } from "./workbook.js";

const listing = (directory) =>
  get(`agent/workspace?${new URLSearchParams({ directory: directory || "." })}`);

const folderOf = (path) => path.split("/").slice(0, -1).join("/");

export class WorkspaceFiles {
  #asked = 0;
  #shown = null;

  /** The folder on show, where uploads go. Empty for the top. */
  directory = "";

  async refresh() {
    const turn = ++this.#asked;
    try {
      const found = await listing(this.directory);
      if (turn === this.#asked) this.#lay(found);
    } catch (error) {
      if (turn !== this.#asked) return;
      // An undo may have taken the folder away.
      if (this.directory && error.status) return this.#open(folderOf(this.directory));
      this.#shown = null;
      note(sentence(error.message));
    }
  }

  async #open(directory) {
    const hadFocus = byId("files").contains(document.activeElement);
    this.directory = directory;
    await this.refresh();
    if (hadFocus) byId("files").querySelector("button")?.focus();
  }

  #lay({ files, truncated }) {
    // Rebuilding the same list would drop the focus, or a click that is under way.
    const shown = JSON.stringify([this.directory, files]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    const up = () => this.#open(folderOf(this.directory));
    const where = visible(this.directory);
    const rows = [
      where && button("file", element("span", {}, `← ${where}/`), up, { "aria-label": `Leave ${where}` }),
      ...files.toSorted((a, b) => b.is_dir - a.is_dir).map((file) => this.#row(file)),
    ];
    fill(byId("files"), rows.map((row) => row && element("li", {}, row)));
    if (truncated) note("This folder holds more than can be listed.");
    else note(files.length ? "" : "Empty. Drop files anywhere on the page.");
  }

  #row(file) {
    const name = visible(file.path.split("/").at(-1));
    if (file.is_dir) return button("file", element("span", {}, `${name}/`), () => this.#open(file.path));
    const label = [element("span", {}, name), " ", element("small", {}, size(file.size))];
    if (isTable(file.path)) return button("file", label, () => showTables(file.path), { title: `Open ${name}` });
    return button("file", label, () => download(file.path), { title: `Download ${name}` });
  }
}

function note(text) {
  byId("files-note").textContent = text;
  byId("files-note").hidden = !text;
}
