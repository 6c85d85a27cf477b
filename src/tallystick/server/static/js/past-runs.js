// The list of past runs, newest first.

import { get, withQuery } from "./api.js";
import { byId, element, fill } from "./dom.js";
import { counted, statusWord, when } from "./format.js";

const PAGE = 20;
const MOST_MARKS = 20;
const POLL_MS = 5000;
const TYPING_MS = 200;

const fetchPage = (before = "") => get(withQuery("runs", { limit: PAGE, before, q: byId("search").value }));

export class PastRuns {
  #runs = [];
  #next = null;
  #selected = null;
  #asked = 0;
  #timer = null;
  #rows = new Map();

  constructor() {
    byId("more-runs").addEventListener("click", () => this.#older());
    byId("search").addEventListener("input", () => {
      this.#asked += 1;
      this.#runs = [];
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.refresh(), TYPING_MS);
    });
  }

  select(runId) {
    this.#selected = runId;
    this.#lay();
  }

  /** Fetches the newest page, and keeps the older ones that are on show. */
  async refresh() {
    const turn = ++this.#asked;
    // The run on show reports a lost connection, so this list need not.
    const page = await fetchPage().catch(() => null);
    if (turn !== this.#asked) return;
    if (page) {
      const joint = this.#runs.findIndex((run) => run.run_id === page.runs.at(-1)?.run_id);
      const older = joint < 0 ? [] : this.#runs.slice(joint + 1);
      this.#runs = [...page.runs, ...older];
      if (!older.length) this.#next = page.next;
      if (!page.next) [this.#runs, this.#next] = [page.runs, null];
      byId("no-runs").textContent = byId("search").value.trim() ? "No run has those words." : "Nothing yet. Every run is kept here.";
      byId("no-runs").hidden = this.#runs.length > 0;
      this.#lay();
    }
    clearTimeout(this.#timer);
    if (this.#runs.some((run) => run.status === "running" && run.run_id !== this.#selected)) {
      this.#timer = setTimeout(() => this.refresh(), POLL_MS);
    }
  }

  async #older() {
    const before = this.#next;
    const page = await fetchPage(before);
    if (before !== this.#next) return;
    this.#runs.push(...page.runs);
    this.#next = page.next;
    this.#lay();
    this.#rows.get(page.runs[0]?.run_id)?.firstChild.focus();
  }

  /** Rows stay in place, so that neither the focus nor a click under way is lost. */
  #lay() {
    const list = byId("runs");
    for (const [position, run] of this.#runs.entries()) {
      const row = this.#rows.get(run.run_id) ?? emptyRow(run);
      this.#rows.set(run.run_id, row);
      row.firstChild.ariaCurrent = run.run_id === this.#selected ? "page" : null;
      describe(row.querySelector(".run-facts"), run);
      if (list.children[position] !== row) list.insertBefore(row, list.children[position] ?? null);
    }
    while (list.children.length > this.#runs.length) list.lastChild.remove();
    byId("more-runs").hidden = !this.#next;
  }
}

function emptyRow(run) {
  const goal = element("span.run-goal", { dir: "auto" }, run.parent_run_id && "↳ ", run.refreshed_from && "↻ ", run.goal.slice(0, 200));
  return element("li", {}, element("a", { href: `#run=${run.run_id}` }, goal, element("span.run-facts")));
}

function describe(facts, run) {
  const calls = run.steps.length;
  const marks = element("span.marks", { role: "img", "aria-label": counted(calls, "call") });
  marks.style.setProperty("--count", Math.min(calls, MOST_MARKS));
  const status = run.undone ? (run.not_undone.length ? "Partly undone" : "Undone") : run.status !== "completed" && statusWord(run);
  fill(
    facts,
    element("time", { datetime: run.created_at }, when(run.created_at)),
    status && element("span.status", { "data-status": run.status }, status),
    calls && marks,
  );
}
