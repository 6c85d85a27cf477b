// Why a run stopped short, and what to do about it.

import { button, element } from "./dom.js";
import { sentence, statusWord } from "./format.js";

const HEADINGS = { partial: "Stopped short", failed: "The run failed", cancelled: "Stopped" };
const AFRESH = "Resume goes on with the limit counted afresh.";
const LATER = "Wait a little, then resume.";
const ADVICE = {
  max_iterations_reached: AFRESH,
  max_cost_reached: AFRESH,
  loop_detected: "Tell it what to try instead, in a follow-up.",
  output_truncated: "Ask for a shorter answer, in a follow-up.",
  blocked: "Put the goal in other words.",
  context_overflow: "Start a new goal, which has no history.",
  invalid_api_key: "Restart the service with a working key, then resume.",
  model_not_found: "Restart the service with another model, then resume.",
  refresh_failed: "Mend the file that it names, then refresh the earlier run again.",
  quota_exhausted: LATER,
  rate_limited: LATER,
  model_unavailable: LATER,
  connection_failed: LATER,
  timeout: LATER,
};

export function endingCard(run, resume) {
  const next = run.undone ? "Redo its changes to resume it." : (ADVICE[run.error] ?? "Resume carries on from where it stopped.");
  return element(
    `div.callout.${run.status === "failed" ? "bad" : "warn"}`,
    {},
    element("h3", {}, run.error === "interrupted" ? statusWord(run) : HEADINGS[run.status]),
    element("p.words", {}, sentence(run.error_message ?? run.error ?? "")),
    element("p", {}, next),
    !run.refreshed_from && !run.undone && element("div.actions", {}, button("button", "Resume", resume)),
  );
}
