// A number that can be asked where it came from, and the slip that answers.

import { button, byId, element, fill } from "./dom.js";
import { sentence, visible } from "./format.js";
import { showWhy } from "./why.js";

const KINDS = {
  goal: "From your request",
  calculation: "Calculated",
  file: "Read from a file",
  query: "Worked out by a query",
  script: "Printed by a script",
  web: "From a web page",
  tool: "Returned by a tool",
  derived: "Follows from the numbers beside it",
};
const MARGIN_PX = 10;

export function caveats({ weak, warnings = [], assumptions = [] }) {
  return [
    weak && "Weak match: it could be chance.",
    ...warnings,
    assumptions.length && `Assumes ${assumptions.join(", ")}, for which there is no source.`,
  ].filter(Boolean);
}

export function standing(number) {
  if (!number.source) return number.warnings?.length ? "contradicted" : "untraced";
  return caveats(number).length ? "doubtful" : "traced";
}

/** Contradictions come first, then numbers with no source, then doubts, and then the rest. */
export function urgency(number) {
  if (!number.source) return number.warnings?.length ? 0 : 1;
  return caveats(number).length ? 2 : 3;
}

export function sourceName({ source, warnings = [] }) {
  if (!source) return warnings.length ? "contradicted" : "no source";
  return source.kind === "goal" ? "your request" : visible(source.detail ?? source.kind);
}

/** `reveal(position)` shows the call that the number came from. */
export function numberButton(runId, number, reveal) {
  const open = (anchor) => {
    const slip = byId("source");
    slip.dataset.standing = standing(number);
    fill(slip, number.source ? traced(runId, number, reveal) : untraced(number));
    if (anchor.dataset.stale) slip.append(element("p.problem", {}, `Stale: ${visible(anchor.dataset.stale)}`));
    anchor.focus();
    slip.showPopover({ source: anchor });
    place(slip, anchor.getBoundingClientRect());
    slip.focus();
  };
  const made = button(`number.${standing(number)}`, number.text, open, {
    "data-where": number.where,
    "aria-haspopup": "dialog",
    "aria-label": `${number.text}, ${standing(number)}`,
  });
  // In a link's text, a click on the number asks for its source and goes nowhere.
  made.addEventListener("click", (event) => event.preventDefault());
  return made;
}

function traced(runId, number, reveal) {
  const { kind, step: position = null, detail, excerpt, locator } = number.source;
  const showCall = () => {
    byId("source").hidePopover();
    reveal(position);
  };
  const showRows = () => {
    byId("source").hidePopover();
    showWhy(runId, number.text);
  };
  return [
    element("p.label", {}, KINDS[kind], position === null && !["goal", "derived"].includes(kind) && ", in an earlier run"),
    element("p.figure", {}, number.text),
    detail && kind !== "goal" && element("p.detail", {}, visible(detail)),
    locator && element("p.detail", {}, visible(locator)),
    excerpt && element("blockquote", {}, kind === "calculation" && "→ ", visible(excerpt)),
    caveats(number).map((caveat) => element("p.caveat", {}, caveat)),
    element(
      "div.actions",
      {},
      kind !== "goal" && button("link", "Follow it to its rows", showRows),
      position !== null && button("link", "Show the call", showCall),
    ),
  ];
}

function untraced({ text, warnings = [] }) {
  const reason = warnings.length
    ? sentence(visible(warnings[0]))
    : "It matches nothing that you wrote or that a tool returned. Check it before you rely on it.";
  return [
    element("p.label", {}, warnings.length ? "Contradicted" : "Untraced"),
    element("p.figure", {}, text),
    element("p", {}, reason),
  ];
}

function place(slip, anchor) {
  const widest = document.documentElement.clientWidth - slip.offsetWidth - MARGIN_PX;
  const above = anchor.top - slip.offsetHeight - MARGIN_PX;
  const fitsBelow = anchor.bottom + slip.offsetHeight + 2 * MARGIN_PX < innerHeight;
  const top = fitsBelow || above < 0 ? anchor.bottom + MARGIN_PX : above;
  slip.style.left = `${scrollX + Math.max(MARGIN_PX, Math.min(anchor.left - 16, widest))}px`;
  slip.style.top = `${scrollY + top}px`;
}
