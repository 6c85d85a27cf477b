// The files that a run changed, as it left them: diffs, tables, reports and pictures, and Undo.

import { prose } from "./answer.js";
import { get, post, runRoute, withQuery } from "./api.js";
import { diffCounts, diffView } from "./diff.js";
import { button, disclosure, element, fill } from "./dom.js";
import { download } from "./download.js";
import { counted, sentence, visible } from "./format.js";
import { fillWith } from "./panel.js";
import { isPicture, picture } from "./picture.js";
import { tableChanges } from "./table.js";

const MOST_OPEN = 3;
const MOST_PICTURES = 12;
const MOST_ROWS = 50;

export class Changes {
  #run = null;
  #changes = [];
  #title = element("h3.label");
  // Redo has a place of its own, so that a second click on Undo can't land on it.
  #undo = button("button", "Undo", () => !this.#run.undone && this.#reverse({}));
  #report = element("div.undo-report", { role: "status" });
  #choices = element("div.actions.undo-choices");
  #list = element("div");

  root = element(
    "div.changes",
    { hidden: true },
    element("div.changes-head", {}, this.#title, this.#undo),
    this.#report,
    this.#choices,
    this.#list,
  );

  /** `reload()` gives the run's result after an undo or a redo. `mark(index)` makes a number's element. */
  constructor(runId, { reload, mark }) {
    Object.assign(this, { runId, reload, mark });
  }

  hide() {
    this.root.hidden = true;
  }

  async show(run) {
    this.root.hidden = !run.changes.length;
    if (this.root.hidden) return;
    this.#layHead(run);
    await fillWith(this.#list, async () => {
      const order = new Map(run.changes.map(({ path }, at) => [path, at]));
      const { changes } = await get(runRoute(this.runId, "/changes"));
      this.#changes = changes.sort((a, b) => order.get(a.path) - order.get(b.path));
      return this.#rows();
    });
  }

  #layHead(run, conflicts = []) {
    this.#run = run;
    const left = run.not_undone;
    const extent = left.length ? ", partly undone" : ", undone";
    this.#title.textContent = `${counted(run.changes.length, "change")}${run.undone ? extent : ""}`;
    this.#undo.textContent = run.undone ? "Undone" : "Undo";
    this.#undo.classList.toggle("spent", run.undone);
    fill(this.#report, left.length && element("p.problem", {}, visible(`Not restored: ${named(left)}.`)));
    const force = () =>
      confirm("Replace what has been edited since? Redo brings those edits back.") && this.#reverse({ force: true });
    fill(
      this.#choices,
      run.undone && button("button", "Redo", () => this.#reverse({ redo: true })),
      (left.length || conflicts.length) && button("button", "Undo the rest anyway…", force),
    );
  }

  #rows() {
    const changes = this.#changes;
    const pictured = changes.filter(({ path, kind }) => kind !== "deleted" && isPicture(path)).slice(0, MOST_PICTURES);
    const row = (change) => this.#row(change, pictured.includes(change));
    const rest = changes.slice(MOST_ROWS);
    return [
      changes.slice(0, MOST_ROWS).map(row),
      rest.length && disclosure("words", counted(rest.length, "more change"), () => element("div", {}, rest.map(row))),
    ];
  }

  #row({ path, kind, diff, table, counts }, isPictured) {
    const run = this.#run;
    const name = visible(path);
    const isFile = kind !== "deleted" && !diff.startsWith(`${path}: absent -> `);
    const isUndone = run.undone && !run.not_undone.includes(path);
    const isTable = table?.sheets.length && (kind === "modified" || !diff.startsWith("--- "));
    const summary = [
      element("span.path", {}, name),
      element(`span.kind.${kind}`, {}, kind, isUndone && ", undone"),
      !isPictured && !isTable && diffCounts(diff, counts),
    ];
    const isReport = isFile && (/\.(md|markdown)$/i.test(path) || (/\.txt$/i.test(path) && run.numbers.some(({ where }) => where === path)));
    const body = () => {
      if (isPictured) return picture(path, this.runId);
      if (isTable) return tableChanges(table);
      return isReport ? this.#reportView(path, diff) : diffView(diff);
    };
    const details = disclosure("change-body", summary, body);
    details.open = !isUndone && (isPictured || this.#changes.length <= MOST_OPEN);
    const attributes = { "aria-label": `Download ${name}`, title: "As this run left it" };
    const save = isFile && button("link", "Download", () => download(path, this.runId), attributes);
    return element(`div.change${isUndone ? ".undone" : ""}`, {}, details, save);
  }

  #reportView(path, diff) {
    const text = element("div.report");
    const load = () => get(withQuery(runRoute(this.runId, "/report"), { path }));
    fillWith(text, async () => prose((await load()).nodes, this.runId, this.mark));
    return element("div", {}, text, disclosure("lines", "The lines that changed", () => diffView(diff)));
  }

  async #reverse(how) {
    try {
      const report = await post(runRoute(this.runId, "/undo"), how);
      this.#layHead(await this.reload(), how.redo ? [] : report.conflicts);
      fill(this.#list, this.#rows());
      fill(this.#report, describe(report));
      if (!this.root.contains(document.activeElement)) this.#undo.focus();
    } catch (error) {
      fill(this.#report, element("p.problem", {}, sentence(error.message)));
    }
  }
}

const named = (paths) => paths.slice(0, MOST_ROWS).join(", ") + (paths.length > MOST_ROWS ? ` and ${paths.length - MOST_ROWS} more` : "");

function describe({ redo, restored, conflicts, unrestorable }) {
  const isPart = conflicts.length + unrestorable.length > 0;
  const verb = redo ? "Redone" : "Undone";
  const done = `${isPart ? `Only partly ${verb.toLowerCase()}` : verb}: ${counted(restored.length, "path")} put back.`;
  const left = (lead, paths) => [
    paths.slice(0, MOST_ROWS).map((each) => element("p.problem", {}, visible(`${lead} ${each.path}: ${each.reason}.`))),
    paths.length > MOST_ROWS && element("p.problem", {}, `${lead} ${paths.length - MOST_ROWS} more.`),
  ];
  return [element("p", {}, restored.length ? done : "Nothing was changed."), left("Left alone", conflicts), left("Can't restore", unrestorable)];
}
