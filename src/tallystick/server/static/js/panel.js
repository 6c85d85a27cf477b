// A dialog over the page, for what needs more room than a run has.

import { button, element, fill } from "./dom.js";
import { sentence } from "./format.js";

/** Gives the dialog, whose `body` is to be filled. Escape closes it, and the focus goes back. */
export function openPanel(title, ...actions) {
  const body = element("div.panel-body");
  const head = element("div.panel-head", {}, element("h2", { dir: "auto" }, title), actions, button("button", "Close", () => dialog.close()));
  const dialog = element("dialog.panel", { "aria-label": title }, head, body);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return Object.assign(dialog, { body });
}

/** Fills `part` with what `load()` gives, or with why it failed. An overtaken load is dropped. */
export async function fillWith(part, load) {
  const waiting = element("p.hint", { role: "status" }, "Loading…");
  fill(part, waiting);
  const content = await load().catch((error) => {
    if (error.status === undefined) throw error;
    return [element("p.problem", { role: "alert" }, sentence(error.message)), button("button", "Try again", () => fillWith(part, load))];
  });
  if (part.contains(waiting)) fill(part, content);
}
