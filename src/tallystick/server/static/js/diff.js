// One file's unified diff, with line numbers.

import { button, element } from "./dom.js";
import { grouped, visible } from "./format.js";

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@/;
const LINES_AT_ONCE = 500;
const SIGNS = { "+": "added", "-": "removed", " ": "kept" };

/** Only lines inside a hunk have a sign: `--- a/x` and a removed `-- x` look alike. */
function* rows(diff) {
  let [before, after] = [null, null];
  for (const line of diff.replace(/\n$/, "").split("\n")) {
    const hunk = HUNK.exec(line);
    const kind = before !== null && SIGNS[line[0]];
    if (hunk) {
      if (before !== null) yield { kind: "remark", text: "⋯" };
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
    } else if (kind) {
      yield { kind, sign: line[0], text: line.slice(1), number: kind === "removed" ? before : after };
      if (kind !== "added") before += 1;
      if (kind !== "removed") after += 1;
    } else if (!/^(---|\+\+\+) /.test(line)) {
      yield { kind: "remark", text: line };
    }
  }
}

export function diffView(diff) {
  const all = [...rows(diff)];
  const view = element("div.diff", { tabindex: "0" });
  let shown = 0;
  const extend = () => {
    view.append(...all.slice(shown, (shown += LINES_AT_ONCE)).map(line));
    more.textContent = `Show more: ${grouped(shown)} of ${grouped(all.length)} lines so far`;
    if (shown < all.length) view.append(more);
    else more.remove();
  };
  const more = button("link", "", extend);
  if (all.length) extend();
  else view.append(line({ kind: "remark", text: "The file is empty." }));
  return view;
}

const line = ({ kind, sign, text, number }) =>
  element(`div.${kind}`, { "data-line": number }, element("span.sign", {}, sign), element("span", {}, visible(text)));

/** The service gives `counts` for a diff that it cut. */
export function diffCounts(diff, counts) {
  const kinds = counts ? [] : [...rows(diff)].map((row) => row.kind);
  return [
    ["added", "+"],
    ["removed", "−"],
  ].map(([kind, sign], at) => {
    const count = counts?.[at] ?? kinds.filter((each) => each === kind).length;
    return count && element(`span.count.${kind}`, {}, `${sign}${grouped(count)}`);
  });
}
