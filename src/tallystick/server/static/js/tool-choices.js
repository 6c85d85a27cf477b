// Which tools a run may use, and whether it asks first. A reload must not loosen either.

import { get } from "./api.js";
import { byId, element, fill } from "./dom.js";
import { toolName } from "./tool-wording.js";

const STORED = "tallystick.choices";

export class ToolChoices {
  #boxes = null;
  #off;

  constructor() {
    const { off = [], ask = false } = JSON.parse(localStorage.getItem(STORED) ?? "{}");
    this.#off = new Set(off);
    byId("ask").checked = ask;
    byId("composer").addEventListener("change", () => this.#remember());
    byId("show-tools").addEventListener("click", () => {
      byId("tools").hidden = !byId("tools").hidden;
      byId("show-tools").ariaExpanded = String(!byId("tools").hidden);
    });
    this.#load();
  }

  /** The fields of a request to start a run. */
  async read() {
    if (!this.#boxes) await this.#load();
    const on = this.#boxes.filter((box) => box.checked).map((box) => box.value);
    const enabled_tools = on.length < this.#boxes.length ? on : undefined;
    return { ask: byId("ask").checked, enabled_tools };
  }

  async #load() {
    const { tools } = await get("agent/tools");
    this.#boxes = tools.map(({ name }) =>
      element("input", { type: "checkbox", value: name, checked: !this.#off.has(name) }),
    );
    const chip = (tool, index) =>
      element("label.chip", { title: tool.description }, this.#boxes[index], toolName(tool.name));
    fill(byId("tools"), tools.map(chip));
    this.#remember();
  }

  #remember() {
    const boxes = this.#boxes ?? [];
    for (const box of boxes) this.#off[box.checked ? "delete" : "add"](box.value);
    const on = boxes.filter((box) => box.checked).length;
    byId("show-tools").textContent = `Tools: ${on === boxes.length ? "all" : `${on} of`} ${boxes.length}`;
    localStorage.setItem(STORED, JSON.stringify({ off: [...this.#off], ask: byId("ask").checked }));
  }
}
