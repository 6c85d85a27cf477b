// The receipt: what was observed of a run, whatever its answer says.

import { button, element, fill } from "./dom.js";
import { cost, counted, grouped, visible } from "./format.js";
import { caveats, sourceName, standing, urgency } from "./source.js";

const MOST_ROWS = 8;

export class Receipt {
  #numbers = element("div.part");
  #files = element("div.part");
  #notes = element("div.part");
  #usage = element("div.part");
  #foot = element("div.part.foot");

  constructor(run) {
    this.model = run.model;
    const id = run.run_id.slice(0, 8);
    const head = element(
      "div.part.head",
      {},
      element("h3", {}, "Receipt"),
      element("p", { title: run.run_id }, `No. ${id}`),
      element("p", {}, run.refreshed_from ? "no model" : run.model),
    );
    const paper = element("div.paper", {}, head, this.#numbers, this.#files, this.#notes, this.#usage, this.#foot);
    this.root = element("section.receipt", { "aria-label": `Receipt ${id}` }, paper);
    this.showUsage(run.usage);
  }

  /** `mark(index)` makes the element for one of the run's numbers. */
  show(run, { notes = [], tables = [] }, mark, verification) {
    const distinct = distinctNumbers(run.numbers);
    const row = ([index, number]) => numberRow(number, mark(index));
    const [sound, suspect] = [true, false].map((isSound) =>
      distinct.filter(([, number]) => (standing(number) === "traced") === isSound),
    );
    suspect.sort(([, one], [, other]) => urgency(one) - urgency(other));
    fill(this.#numbers, distinct.length && [title("Numbers"), suspect.map(row), shortened(sound, row)]);
    const read = shortened(tables, (line) => element("p.aside", {}, visible(line)));
    const warnings = notes.map((note) => element("p.caveat", {}, visible(note)));
    fill(this.#notes, tables.length && [title("Tables"), read], warnings);
    fill(this.#foot, distinct.length && [stamp(distinct.map(([, number]) => number)), verification.parts]);
    this.showFiles(run);
    this.showUsage(run.usage);
  }

  /** For a run that has been resumed, whose tally is open again. */
  reopen() {
    for (const part of [this.#numbers, this.#files, this.#notes, this.#foot]) fill(part);
  }

  showFiles({ changes, undone, not_undone, warnings }) {
    const extent = not_undone.length ? "Files (partly undone)" : "Files (undone)";
    const isUnknown = warnings.some((text) => text.startsWith("a call"));
    const rows = shortened(changes, ({ path, kind }) => line(visible(path), kind));
    fill(this.#files, title(undone ? extent : "Files"), changes.length ? rows : element("p", {}, isUnknown ? "not known" : "none changed"));
  }

  showUsage(usage) {
    fill(
      this.#usage,
      line("Tokens in", grouped(usage.input_tokens)),
      line("Tokens out", grouped(usage.output_tokens)),
      element("div.total", {}, line("Cost", cost(usage, this.model))),
    );
  }
}

const title = (text) => element("h4.label", {}, text);

const line = (left, right) =>
  element("p.line", {}, element("span", {}, left), element("span.leader"), element("span", {}, right));

/** `[index, number]` pairs, leaving out a number that repeats with the same source. */
function distinctNumbers(numbers) {
  const first = new Map();
  for (const [index, number] of numbers.entries()) {
    const identity = JSON.stringify([number.text, number.where, sourceName(number)]);
    if (!first.has(identity)) first.set(identity, [index, number]);
  }
  return [...first.values()];
}

function numberRow(number, mark) {
  return element(
    `div.entry.${standing(number)}`,
    {},
    line(element("span.origin", {}, sourceName(number)), mark),
    number.where !== "answer" && element("p.aside", {}, `in ${visible(number.where)}`),
    caveats(number).map((caveat) => element("p.aside.caveat", {}, caveat)),
  );
}

function shortened(items, row) {
  if (items.length <= MOST_ROWS + 1) return items.map(row);
  const more = button("link", `${grouped(items.length - MOST_ROWS)} more`, () => {
    const rest = element("div", { tabindex: "-1" }, items.slice(MOST_ROWS).map(row));
    more.replaceWith(rest);
    rest.focus();
  });
  return [items.slice(0, MOST_ROWS).map(row), more];
}

function stamp(numbers) {
  const total = grouped(numbers.length);
  const count = (test) => numbers.filter(test).length;
  const parts = [
    [count((number) => standing(number) === "contradicted"), "contradicted"],
    [count((number) => standing(number) === "untraced"), "untraced"],
    [count((number) => number.source && number.assumptions?.length), "assumed"],
    [count((number) => standing(number) === "doubtful" && !number.assumptions?.length), "in doubt"],
  ].filter(([amount]) => amount);
  if (!parts.length) return element("p.stamp", {}, `${counted(numbers.length, "number")} traced`);
  const words = parts.map(([amount, word]) => `${grouped(amount)} of ${total} ${word}`).join(", ");
  return element(`p.stamp.${numbers.every((number) => number.source) ? "doubtful" : "untraced"}`, {}, words);
}
