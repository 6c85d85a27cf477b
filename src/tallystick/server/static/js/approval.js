// The question that a paused run asks: may this call go ahead?

import { post, runRoute } from "./api.js";
import { diffView } from "./diff.js";
import { block, button, element } from "./dom.js";
import { sentence, visible } from "./format.js";
import { subject, toolName, verb } from "./tool-wording.js";

export function approvalCard(runId, { call_id, tool, args, preview, risk }) {
  const route = runRoute(runId, `/approvals/${encodeURIComponent(call_id)}`);
  const reason = element("input.field", {
    "aria-label": "Reason for denying",
    placeholder: "If you deny it, why? (optional)",
  });
  const deny = button("button", "Deny", () => post(route, { allow: false, reason: reason.value.trim() }));
  reason.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) deny.click();
  });
  return element(
    "div.callout.warn.approval",
    { role: "group", "aria-label": "Approval" },
    element("h3", {}, `${verb(tool)} `, element("code", {}, subject(tool, args)), "?"),
    risk && element("p.risk", {}, `${sentence(risk).replace(/\.$/, "")}.`),
    preview.startsWith("--- ") ? diffView(preview) : block(visible(preview)),
    reason,
    element(
      "div.actions",
      {},
      button("button.primary", "Approve", () => post(route, { allow: true })),
      deny,
      button("button", "Always approve", () => post(route, { allow: true, always: true }), {
        title: `Don't ask about “${toolName(tool)}” again in this conversation`,
      }),
    ),
  );
}
