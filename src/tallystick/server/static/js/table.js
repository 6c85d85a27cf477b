// Rows of text as a table that scrolls, and a changed table as its rows and cells.

import { element } from "./dom.js";
import { counted, visible } from "./format.js";

const FIGURE = /^-?[\d.]+$/;

export const tableRows = (rows) =>
  rows.map((row) =>
    element("tr", {}, row.map((cell) => element("td", { "data-align": FIGURE.test(cell) && "right", dir: "auto" }, visible(cell)))),
  );

export function table(columns, rows, label) {
  const align = (at) => rows.length && rows.every((row) => !row[at] || FIGURE.test(row[at])) && "right";
  const head = element("tr", {}, columns.map((name, at) => element("th", { scope: "col", "data-align": align(at) }, visible(name))));
  const made = element("table", {}, element("thead", {}, head), element("tbody", {}, tableRows(rows)));
  return element("div.table.data", { tabindex: "0", role: "group", "aria-label": label }, made);
}

/** A query's result: lines of cells between tabs, then its count in brackets, then notes. */
export function resultTable(text) {
  const lines = text.split("\n");
  const end = lines.findLastIndex((line) => /^\[[\d,]+ rows?\b/.test(line));
  const start = /^Saved "/.test(lines[0]) ? 1 : 0;
  if (end <= start) return null;
  const [columns, ...rows] = lines.slice(start, end).map((line) => line.split("\t"));
  const remark = (line) => element(line.startsWith("Warning") ? "p.caveat" : "p.hint", {}, visible(line));
  return [table(columns, rows, "Result"), lines.slice(end).map(remark)];
}

export function tableChanges({ sheets, note }) {
  return element("div.sheets", {}, sheets.map(sheetChanges), note && element("p.hint", {}, note));
}

function sheetChanges(sheet) {
  const cells = Object.values(sheet.cells_changed).reduce((sum, count) => sum + count, 0);
  const some = (shown, count) => (shown.length < count ? `, the first ${shown.length} shown` : "");
  const rows = (shown, count, verb) => {
    const width = Math.max(...shown.map((each) => each.cells.length));
    const numbered = Array.from({ length: width }, (_, at) => `Column ${at + 1}`);
    // A new sheet's first row is most likely its header.
    const isHeaded = sheet.kind === "created" && shown.length > 1 && shown[0].cells.every(Boolean);
    const columns = ["Row", ...(isHeaded ? shown[0].cells : numbered)];
    const title = `${counted(count, "row")} ${verb}`;
    return count && [element("p", {}, title, some(shown, count)), table(columns, shown.slice(Number(isHeaded)).map((each) => [String(each.row), ...each.cells]), title)];
  };
  const changed = sheet.changed.map((each) => [String(each.row), each.label, each.column, each.old, each.new]);
  const columns = (names, verb) => names.length && element("p", {}, visible(`Columns ${verb}: ${names.join(", ")}`));
  return [
    sheet.name && element("p.path", {}, visible(sheet.name), sheet.kind !== "modified" && ` (${sheet.kind})`),
    columns(sheet.columns_added, "added"),
    columns(sheet.columns_removed, "removed"),
    cells && element("p", {}, `${counted(cells, "cell")} changed`, some(changed, cells)),
    cells && table(["Row", "Of", "Column", "Was", "Now"], changed, "Changed cells"),
    rows(sheet.added, sheet.rows_added, "added"),
    rows(sheet.removed, sheet.rows_removed, "removed"),
    sheet.is_reordered && element("p", {}, "Rows or columns were moved."),
  ];
}
