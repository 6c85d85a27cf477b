// Looking at a data file: its sheets, its rows, and how it was read.

import { get, withQuery } from "./api.js";
import { button, element } from "./dom.js";
import { download } from "./download.js";
import { counted, grouped, visible } from "./format.js";
import { fillWith, openPanel } from "./panel.js";
import { table, tableRows } from "./table.js";

export const isTable = (path) => /\.(csv|tsv|xls[xmb]?|ods|parquet|sqlite3?|db)$/i.test(path);

const page = (name, offset = 0) => get(withQuery("agent/tables", { name, offset }));

export function showTables(path) {
  const { body } = openPanel(visible(path), button("button", "Download", () => download(path)));
  const [tabs, sheet] = [element("div.actions", { role: "group", "aria-label": "Tables" }), element("div.sheet")];
  body.append(tabs, sheet);
  const show = (name) =>
    fillWith(sheet, async () => {
      const view = await page(name);
      if (!tabs.children.length && view.names.length > 1) tabs.append(...view.names.map(tab));
      for (const each of tabs.children) each.ariaPressed = String(each.dataset.name === view.name);
      return contents(view);
    });
  const tab = (name) => button("button", visible(name.slice(path.length + 1)), () => show(name), { "data-name": name });
  return show(path);
}

function contents({ name, row_count, columns, rows, notes, warnings }) {
  const shown = table(columns, rows, visible(name));
  const body = shown.querySelector("tbody");
  const count = element("span");
  const recount = () => {
    more.hidden = body.rows.length >= row_count;
    count.textContent = `${more.hidden ? "" : `${grouped(body.rows.length)} of `}${counted(row_count, "row")} `;
  };
  const more = button("link", "Show more", async () => {
    body.append(...tableRows((await page(name, body.rows.length)).rows));
    recount();
  });
  shown.addEventListener("scroll", () => {
    if (!more.hidden && shown.scrollTop + 2 * shown.clientHeight > shown.scrollHeight) more.click();
  });
  recount();
  return [
    shown,
    element("p", {}, count, more),
    warnings.map((warning) => element("p.caveat", {}, `Warning: ${visible(warning)}`)),
    notes.length && element("h3.label", {}, "How it was read"),
    notes.map((note) => element("p.hint", {}, visible(note))),
  ];
}
