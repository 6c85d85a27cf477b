// One file's unified diff, with line numbers.

import { element } from "./dom.js";
import { visible } from "./format.js";

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@/;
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
  const lines = [...rows(diff)].map(({ kind, sign, text, number }) =>
    element(
      `div.${kind}`,
      { "data-line": number },
      element("span.sign", {}, sign),
      element("span", {}, visible(text)),
    ),
  );
  const empty = element("div.remark", {}, element("span.sign"), "The file is empty.");
  return element("div.diff", { tabindex: "0" }, lines.length ? lines : empty);
}

export function diffCounts(diff) {
  const kinds = [...rows(diff)].map((row) => row.kind);
  return [
    ["added", "+"],
    ["removed", "−"],
  ].map(([kind, sign]) => {
    const count = kinds.filter((each) => each === kind).length;
    return count && element(`span.count.${kind}`, {}, `${sign}${count}`);
  });
}
