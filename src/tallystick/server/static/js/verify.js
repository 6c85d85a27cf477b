// Checking a run's numbers against the workspace as it is now.

import { post, runRoute } from "./api.js";
import { button, element, fill } from "./dom.js";
import { grouped, sentence, visible } from "./format.js";

export class Verification {
  #findings = element("div.findings", { role: "status" });
  #asked = 0;

  parts = [
    button("button", "Verify", () => this.#verify(), { title: "Read the files, run the scripts on a copy and calculate again" }),
    this.#findings,
  ];

  /** The numbers in `scope` are marked if they are stale. */
  constructor(runId, scope) {
    Object.assign(this, { runId, scope });
  }

  clear() {
    this.#asked += 1;
    fill(this.#findings);
    this.#mark([]);
  }

  async #verify() {
    this.clear();
    const turn = this.#asked;
    fill(this.#findings, element("p", {}, "Checking…"));
    try {
      const report = await post(runRoute(this.runId, "/verify"));
      if (turn !== this.#asked) return;
      const time = new Date().toLocaleTimeString([], { timeStyle: "short" });
      fill(this.#findings, describe(report), element("p.hint", {}, `Checked at ${time}`));
      this.#mark(report.numbers.filter(({ status }) => status === "stale"));
    } catch (error) {
      fill(this.#findings, element("p.stale", {}, sentence(error.message)));
    }
  }

  #mark(stale) {
    const causes = new Map(stale.map((each) => [`${each.where}\n${each.text}`, explanation(each)]));
    for (const number of this.scope.querySelectorAll(".number")) {
      const cause = causes.get(`${number.dataset.where}\n${number.textContent}`);
      number.ariaLabel = number.ariaLabel.replace(/, stale$/, "") + (cause ? ", stale" : "");
      if (cause) number.dataset.stale = cause;
      else delete number.dataset.stale;
    }
  }
}

function explanation({ text, cause, now, reason }) {
  return [cause, now && ` (${text} → ${now})`, reason && `; ${reason}`].filter(Boolean).join("");
}

function describe({ stale, numbers, changed_files, new_files, scripts }) {
  const having = (status) => {
    const found = numbers.filter((number) => number.status === status);
    return [...new Map(found.map((each) => [JSON.stringify([each.text, each.where]), each])).values()];
  };
  const holding = having("holds").length;
  const counts = [
    holding && `${grouped(holding)} still ${holding === 1 ? "holds" : "hold"}`,
    ...["stale", "unchecked", "untraced"].map(
      (status) => having(status).length && `${grouped(having(status).length)} ${status}`,
    ),
  ];
  const finding = (kind) => (number) => element(`p.${kind}`, {}, visible(`${number.text} is ${number.status}: ${explanation(number)}`));
  return [
    element(`p.verdict${stale ? ".stale" : ""}`, {}, counts.filter(Boolean).join(", ")),
    having("stale").map(finding("stale")),
    having("unchecked").map(finding("caveat")),
    changed_files.map((path) => element("p.caveat", {}, `Changed since: ${visible(path)}`)),
    new_files.slice(0, 20).map((path) => element("p.caveat", {}, `New since: ${visible(path)}`)),
    [...new Map(scripts.map((each) => [JSON.stringify(each), each])).values()].map(scriptLine),
  ];
}

function scriptLine({ path, args, exit_code, exit_code_now, skipped }) {
  const command = visible([path, ...args].join(" "));
  if (skipped) return element("p.caveat", {}, `Did not run ${command}: ${skipped}`);
  if (exit_code === exit_code_now) return element("p", {}, `Ran ${command} again`);
  const now = exit_code_now === null ? "is stopped at a limit" : `exits ${exit_code_now}`;
  return element("p.caveat", {}, `${command} now ${now}`);
}
