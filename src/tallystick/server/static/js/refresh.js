// Doing a run's work again on today's files: choosing replacements, a preview, and the outcome.

import { get, post, runRoute } from "./api.js";
import { button, disclosure, element, fill } from "./dom.js";
import { counted, visible } from "./format.js";
import { fillWith, openPanel } from "./panel.js";
import { table } from "./table.js";
import { isTable } from "./workbook.js";

const suffix = (path) => path.split(".").at(-1).toLowerCase();

export function offerRefresh(runId, inputs) {
  const dialog = openPanel("Refresh, with no model");
  return fillWith(dialog.body, async () => {
    const paths = (await get("agent/workspace")).files.filter((file) => !file.is_dir).map((file) => file.path);
    const selects = inputs.map((input) => replacements(input, paths));
    const edited = element("input", { type: "checkbox" });
    const outcome = element("div.sheet", { role: "status" });
    const send = (dry_run) => {
      const swaps = inputs.map((input, at) => [input, selects[at].value]).filter(([old, chosen]) => old !== chosen);
      return post(runRoute(runId, "/refresh"), { with: Object.fromEntries(swaps), dry_run, include_edited: edited.checked });
    };
    const preview = () => fillWith(outcome, async () => described(await send(true)));
    const refresh = () =>
      fillWith(outcome, async () => {
        const run = await send(false);
        if (run.status !== "completed") return described(run);
        dialog.close();
        location.hash = `#run=${run.run_id}`;
      });
    // A preview of other choices would mislead.
    dialog.addEventListener("change", () => fill(outcome));
    return [
      inputs.map((input, at) => element("label.swap", {}, element("span.path", {}, `In place of ${visible(input)}`), selects[at])),
      element("label.check", {}, edited, "Also update files that I have edited since"),
      element("div.actions", {}, button("button", "Preview", preview), button("button.primary", "Refresh", refresh)),
      outcome,
    ];
  });
}

function replacements(input, paths) {
  const isAlike = (path) => suffix(path) === suffix(input) || (isTable(path) && isTable(input));
  const others = paths.filter((path) => path !== input && isAlike(path));
  const option = (value, label) => element("option", { value }, visible(label));
  return element("select.field", {}, option(input, "The same file, as it is today"), others.map((path) => option(path, path)));
}

function described(run) {
  if (run.status !== "completed") return element("p.problem.words", { role: "alert" }, visible(run.error_message));
  const files = run.changes.map(({ path }) => path).join(", ");
  return [review(run), updates(run), element("p.hint", {}, visible(files ? `It would change ${files}.` : "It would change no file."))];
}

export function refreshSummary(run) {
  const count = run.updates.length;
  return [
    review(run),
    element("p.hint", {}, "A refresh of ", element("a", { href: `#run=${run.refreshed_from}` }, "an earlier run"), ", with no model."),
    count ? disclosure("words", `${counted(count, "number")} updated`, () => updates(run)) : updates(run),
  ];
}

const updates = (run) =>
  run.updates.length
    ? table(["In", "Old → new"], run.updates.map((each) => [each.where, `${each.old} → ${each.new}`]), "Updated numbers")
    : element("p", {}, "No number changed.");

const review = (run) =>
  run.review.length &&
  element(
    "div.callout.warn.review",
    {},
    element("h3", {}, `${counted(run.review.length, "passage")} to review`),
    run.review.map(({ where, text, reason }) => element("p", {}, element("q", {}, visible(text)), visible(` in ${where}: ${reason}`))),
  );
