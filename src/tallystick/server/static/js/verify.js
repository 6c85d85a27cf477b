// Checking a run's numbers against the workspace as it is now.

import { post, runRoute } from "./api.js";
import { button, element, fill } from "./dom.js";
import { grouped, sentence, visible } from "./format.js";

export function verification(runId) {
  const findings = element("div.findings", { role: "status" });
  const verify = async () => {
    fill(findings, element("p", {}, "Checking…"));
    try {
      fill(findings, describe(await post(runRoute(runId, "/verify"))));
    } catch (error) {
      fill(findings, element("p.stale", {}, sentence(error.message)));
    }
  };
  const title = "Read the files, run the scripts on a copy and calculate again";
  return [button("button", "Verify", verify, { title }), findings];
}

const present = ({ text, now }) => (now ? ` (${text} → ${now})` : "");

function describe({ stale, numbers, changed_files, scripts }) {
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
  const finding = (kind) => (number) =>
    element(`p.${kind}`, {}, visible(`${number.text} is ${number.status}: ${number.cause}${present(number)}`));
  return [
    element(`p.verdict${stale ? ".stale" : ""}`, {}, counts.filter(Boolean).join(", ")),
    having("stale").map(finding("stale")),
    having("unchecked").map(finding("caveat")),
    changed_files.map((path) => element("p.caveat", {}, `Changed since: ${visible(path)}`)),
    scripts.map(scriptLine),
  ];
}

function scriptLine({ path, args, exit_code, exit_code_now, skipped }) {
  const command = visible([path, ...args].join(" "));
  if (skipped) return element("p.caveat", {}, `Did not run ${command}: ${skipped}`);
  if (exit_code === exit_code_now) return element("p", {}, `Ran ${command} again`);
  const now = exit_code_now === null ? "is stopped at a limit" : `exits ${exit_code_now}`;
  return element("p.caveat", {}, `${command} now ${now}`);
}
