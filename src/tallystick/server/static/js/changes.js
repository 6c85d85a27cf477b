// The files that a run changed: their diffs and pictures, downloads, and Undo.

import { get, post, runRoute } from "./api.js";
import { diffCounts, diffView } from "./diff.js";
import { button, disclosure, element, fill } from "./dom.js";
import { download } from "./download.js";
import { counted, sentence, visible } from "./format.js";
import { isPicture, picture } from "./picture.js";

const MOST_OPEN = 3;
const MOST_PICTURES = 12;
const MOST_ROWS = 50;

export class Changes {
  #isUndone = false;
  #changes = [];
  #title = element("h3.label");
  #undo = button("button", "Undo", () => this.#reverse());
  #report = element("div.undo-report", { role: "status" });
  #list = element("div");

  root = element(
    "div.changes",
    { hidden: true },
    element("div.changes-head", {}, this.#title, this.#undo),
    this.#report,
    this.#list,
  );

  /** `reload()` gives the run's result after an undo or a redo. */
  constructor(runId, reload) {
    this.runId = runId;
    this.reload = reload;
  }

  async show(run) {
    if (!run.changes.length) return void (this.root.hidden = true);
    this.#changes = (await get(runRoute(this.runId, "/changes"))).changes;
    this.#lay(run);
  }

  #lay(run) {
    const changes = this.#changes;
    this.#isUndone = run.undone;
    this.#title.textContent = `${counted(changes.length, "change")}${run.undone ? ", undone" : ""}`;
    this.#undo.textContent = run.undone ? "Redo" : "Undo";
    this.root.classList.toggle("undone", run.undone);
    this.root.hidden = false;
    const files = new Set(run.changes.map((change) => change.path));
    const isThere = ({ path, kind }) => files.has(path) && kind !== "deleted" && !run.undone;
    const pictured = changes.filter((each) => isThere(each) && isPicture(each.path)).slice(0, MOST_PICTURES);
    const row = (change) =>
      changeRow(change, {
        isThere: isThere(change),
        isPictured: pictured.includes(change),
        isOpen: changes.length <= MOST_OPEN && !run.undone,
      });
    const rest = changes.slice(MOST_ROWS);
    fill(
      this.#list,
      changes.slice(0, MOST_ROWS).map(row),
      rest.length && disclosure("words", counted(rest.length, "more change"), () => element("div", {}, rest.map(row))),
    );
  }

  async #reverse() {
    try {
      const report = await post(runRoute(this.runId, "/undo"), { redo: this.#isUndone });
      this.#lay(await this.reload());
      fill(this.#report, describe(report));
    } catch (error) {
      fill(this.#report, element("p.problem", {}, sentence(error.message)));
    }
  }
}

function changeRow({ path, kind, diff }, { isThere, isPictured, isOpen }) {
  const name = visible(path);
  const summary = [
    element("span.path", {}, name),
    element(`span.kind.${kind}`, {}, kind),
    !isPictured && diffCounts(diff),
  ];
  const details = disclosure("change-body", summary, () => (isPictured ? picture(path) : diffView(diff)));
  details.open = isOpen || isPictured;
  const save = isThere && button("link", "Download", () => download(path), { "aria-label": `Download ${name}` });
  return element("div.change", {}, details, save);
}

function describe({ redo, restored, conflicts, unrestorable }) {
  const done = `${redo ? "Redone" : "Undone"}: ${counted(restored.length, "path")} put back.`;
  const left = (lead) => (each) => element("p.problem", {}, visible(`${lead} ${each.path}: ${each.reason}.`));
  return [
    element("p", {}, restored.length ? done : "Nothing was changed."),
    conflicts.map(left("Left alone")),
    unrestorable.map(left("Can't restore")),
  ];
}
