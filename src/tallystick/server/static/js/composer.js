// The goal box, with Run and Stop. What is typed survives a reload and a refused request.

import { button, byId, fill } from "./dom.js";
import { sentence } from "./format.js";
import { toolName } from "./tool-wording.js";

const DRAFT = "tallystick.draft";

export class Composer {
  #goal = byId("goal");
  #conversation = null;
  #askAgain;
  #isSending = false;
  #unanswered = null;

  constructor({ choices, arrive, start, stop, askAgain }) {
    Object.assign(this, { choices, arrive, start });
    this.#askAgain = button("link", "Ask again", askAgain);
    this.#goal.value = sessionStorage.getItem(DRAFT) ?? "";
    this.#goal.addEventListener("input", () => this.#write(this.#goal.value));
    this.#goal.addEventListener("keydown", (event) => {
      if (isSubmit(event)) this.#submit(event);
    });
    byId("composer").addEventListener("submit", (event) => this.#submit(event));
    byId("stop").addEventListener("click", stop);
    for (const starter of document.querySelectorAll(".starters button")) {
      starter.addEventListener("click", () => {
        this.#write(starter.textContent);
        this.focus();
      });
    }
  }

  focus() {
    this.#goal.focus({ preventScroll: true });
  }

  clear() {
    this.#write("");
  }

  /** Stop has a place of its own, so that a second click on it can't land on Run. */
  reflect(conversation) {
    this.#conversation = conversation;
    const { latest, active, alwaysAllowed } = conversation;
    const hadFocus = document.activeElement === byId(active ? "run" : "stop");
    byId("stop").classList.toggle("idle", !active);
    byId("run").classList.toggle("idle", Boolean(active));
    const always = alwaysAllowed.length && `Always approved: ${alwaysAllowed.map(toolName).join(", ")}. `;
    if (byId("always").firstChild?.data !== always) fill(byId("always"), always, always && this.#askAgain);
    byId("run").textContent = latest ? "Follow up" : "Run";
    byId("goal-label").textContent = latest ? "Follow-up" : "Goal";
    this.#goal.placeholder = latest ? "Ask a follow-up…" : "What should be worked out or done?";
    if (hadFocus) this.focus();
  }

  #write(text) {
    if (this.#goal.value !== text) this.#goal.value = text;
    sessionStorage.setItem(DRAFT, text);
    this.#object("");
  }

  #object(problem) {
    byId("goal-problem").textContent = problem;
  }

  async #submit(event) {
    event.preventDefault();
    const goal = this.#goal.value.trim();
    if (this.#isSending) return;
    if (!goal) return this.#object("Write a goal first.");
    this.#isSending = true;
    try {
      await this.arrive();
      if (this.#conversation?.active) return this.#object("Wait for this run to end, or stop it.");
      const request = { goal, continue_run: this.#conversation?.latest?.id, ...(await this.choices.read()) };
      await this.start(request, { "Idempotency-Key": this.#idempotencyKey(request) });
      this.#unanswered = null;
      this.clear();
    } catch (error) {
      this.#object(sentence(error.message));
    } finally {
      this.#isSending = false;
    }
  }

  /** A request whose reply was lost may have started a run, so sending it again must not. */
  #idempotencyKey(request) {
    const body = JSON.stringify(request);
    if (this.#unanswered?.body !== body) {
      this.#unanswered = { body, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
    }
    return this.#unanswered.key;
  }
}

function isSubmit(event) {
  if (event.key !== "Enter" || event.isComposing || event.shiftKey) return false;
  // A phone's keyboard has no Shift+Enter, so there Enter must make the new line.
  return event.ctrlKey || event.metaKey || !matchMedia("(pointer: coarse)").matches;
}
