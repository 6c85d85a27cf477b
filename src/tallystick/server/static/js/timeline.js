// The run as a tally stick: a notch for each call, with the model's thoughts between them.

import { block, button, disclosure, element, fill } from "./dom.js";
import { counted, visible } from "./format.js";
import { resultTable } from "./table.js";
import { asText, gist, subject, verb } from "./tool-wording.js";

const MOST_UNFOLDED = 10;
const LONGEST_GIST = 28;
const GIVE_TABLES = ["query_tables", "save_table", "make_chart"];
// What the service sends in place of a thought when the model shared none.
const NO_THOUGHT = /^Iteration \d+: reasoning about next step\.\.\.$/;

export class Timeline {
  #list = element("ol", { "aria-label": "Calls" });
  #activity = element("p.activity");
  #unfold = button("link.unfold", "", () => this.#showAll(), { hidden: true });
  #calls = new Map();

  root = element("div.timeline", {}, this.#unfold, this.#list, this.#activity);

  /** What is going on now. `progress` runs from 0 to 1. */
  showActivity(text, progress = null) {
    const bar = progress !== null && element("progress", { value: String(progress), "aria-label": text });
    fill(this.#activity, text ?? "Thinking…", bar);
  }

  addThought({ message, text }) {
    if (!NO_THOUGHT.test(message)) {
      const [title, ...rest] = message.trim().split("\n");
      this.#addWords("thought", title.replace(/^\*\*(.+)\*\*$/, "$1"), rest.join("\n").trim());
    }
    if (text.trim()) this.#addWords("thought", text.trim());
    this.showActivity(null);
  }

  addNote(title, detail) {
    this.#addWords("note", title, detail);
    this.showActivity(null);
  }

  addCall({ call_id, tool, args }) {
    if (this.#calls.has(call_id)) return;
    const outcome = element("span.gist", {}, "…");
    const result = element("div");
    const summary = [
      element("span.verb", {}, verb(tool)),
      element("span.subject", {}, subject(tool, args)),
      outcome,
    ];
    const details = disclosure("call", summary, () => callBody(tool, args, result));
    const row = element("li.notch", { "data-state": "open" }, details);
    this.#calls.set(call_id, { row, details, outcome, result });
    this.#list.append(row);
    this.showActivity("Working…");
  }

  addResult(event) {
    const { row, outcome, result } = this.#calls.get(event.call_id);
    const words = gist(event);
    row.dataset.state = event.is_error ? "failed" : "done";
    // Half a number would read as another number.
    outcome.textContent = words.length > LONGEST_GIST ? "done" : words;
    const asTable = !event.is_error && GIVE_TABLES.includes(event.tool) && resultTable(event.result);
    fill(result, element("p.label", {}, "Result"), asTable || block(visible(event.result)));
    this.showActivity(null);
  }

  /** Folds a long run's early rows away, so that its answer is in sight. */
  finish() {
    for (const { row, outcome } of this.#calls.values()) {
      if (row.dataset.state === "open") outcome.textContent = "unfinished";
    }
    const rows = [...this.#list.children];
    if (rows.length <= MOST_UNFOLDED || this.#list.querySelector("[open]")) return;
    const early = rows.slice(0, -MOST_UNFOLDED / 2);
    for (const row of early) row.hidden = true;
    this.#unfold.textContent = `Show ${counted(early.length, "earlier line")}`;
    this.#unfold.hidden = false;
  }

  /** `position` counts the run's calls from 0. */
  reveal(position) {
    const { details } = [...this.#calls.values()][position];
    this.#showAll();
    details.open = true;
    details.querySelector("summary").focus();
    details.scrollIntoView({ block: "center" });
  }

  #showAll() {
    for (const row of this.#list.children) row.hidden = false;
    this.#list.querySelector("summary")?.focus({ preventScroll: true });
    this.#unfold.hidden = true;
  }

  #addWords(kind, title, detail) {
    const words = detail
      ? disclosure("words", title, () => element("p", {}, detail))
      : element("p", {}, title);
    this.#list.append(element(`li.${kind}`, { dir: "auto" }, words));
  }
}

function callBody(tool, args, result) {
  const fields = Object.entries(args).map(([name, value]) => [
    element("p.label", {}, `${visible(tool)} · ${visible(name)}`),
    block(visible(asText(value))),
  ]);
  return element("div.call-body", {}, fields, result);
}
