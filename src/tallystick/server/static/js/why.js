// A number's chain, down to the rows that went into it.

import { get, runRoute, withQuery } from "./api.js";
import { block, button, element } from "./dom.js";
import { save } from "./download.js";
import { visible } from "./format.js";
import { fillWith, openPanel } from "./panel.js";
import { table } from "./table.js";

const TONES = { plain: "p", soft: "p.hint", warn: "p.caveat" };

export function showWhy(runId, number) {
  const { body } = openPanel(`Why ${number}?`);
  return fillWith(body, async () => {
    const { notice, places } = await get(withQuery(runRoute(runId, "/explanation"), { number }));
    const download = () => save(withQuery(runRoute(runId, "/why.csv"), { number }), "rows.csv");
    return [
      notice && element("p.callout.warn", {}, visible(notice)),
      places.map(item),
      places.some(hasRows) && element("div.actions", {}, button("button", "Download all the rows", download)),
    ];
  });
}

const hasRows = (each) => each.table.length > 0 || each.children.some(hasRows);

function item({ text, tone, children, table: [columns, ...rows] }) {
  return [
    tone === "code" ? block(visible(text)) : element(TONES[tone], { dir: "auto" }, visible(text)),
    columns && table(columns, rows, "Rows"),
    children.length && element("div.chain", {}, children.map(item)),
  ];
}
