// Which tools a run may use, and whether it asks first. A reload must not loosen either.

import { get } from "./api.js";
import { byId, element, fill } from "./dom.js";
import { toolName } from "./tool-wording.js";

const STORED = "tallystick.choices";

export class ToolChoices {
  #boxes = null;
  #off;

  constructor() {
    this.#recall();
    addEventListener("storage", ({ key }) => key === STORED && this.#recall());
    byId("composer").addEventListener("change", ({ target }) => target.type === "checkbox" && this.#remember());
    byId("show-tools").addEventListener("click", () => {
      byId("tools").hidden = !byId("tools").hidden;
      byId("show-tools").ariaExpanded = String(!byId("tools").hidden);
    });
    this.#load();
  }

  /** The fields of a request to start or resume a run. */
  async read() {
    if (!this.#boxes) await this.#load();
    const on = this.#boxes.filter((box) => box.checked).map((box) => box.value);
    const enabled_tools = on.length < this.#boxes.length ? on : null;
    return { ask: byId("ask").checked, enabled_tools };
  }

  async #load() {
    const { tools } = await get("agent/tools");
    this.#boxes = tools.map(({ name }) =>
      element("input", { type: "checkbox", value: name }),
    );
    const chip = (tool, index) =>
      element("label.chip", { title: tool.description }, this.#boxes[index], toolName(tool.name));
    fill(byId("tools"), tools.map(chip));
    this.#recall();
  }

  /** Only a change by the user is stored, so a tab that merely opens can't alter another's choices. */
  #recall() {
    const { off = [], ask = false } = JSON.parse(localStorage.getItem(STORED) ?? "{}");
    this.#off = new Set(off);
    byId("ask").checked = ask;
    for (const box of this.#boxes ?? []) box.checked = !this.#off.has(box.value);
    this.#count();
  }

  #count() {
    if (!this.#boxes) return;
    const [on, all] = [this.#boxes.filter((box) => box.checked).length, this.#boxes.length];
    byId("show-tools").textContent = `Tools: ${on === all ? "all" : `${on} of`} ${all}`;
  }

  #remember() {
    const boxes = this.#boxes ?? [];
    for (const box of boxes) this.#off[box.checked ? "delete" : "add"](box.value);
    this.#count();
    localStorage.setItem(STORED, JSON.stringify({ off: [...this.#off], ask: byId("ask").checked }));
  }
}
