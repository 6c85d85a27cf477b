// A conversation as the service has it. A turn that has changed there is built again here.

import { get, runRoute } from "./api.js";
import { button, byId, element, fill } from "./dom.js";
import { STATUSES, counted, sentence } from "./format.js";
import { RunView } from "./run.js";

const NEAR_END_PX = 120;

export class Conversation {
  #root = byId("conversation");
  #views = [];
  #wanted = null;
  #shown = null;
  #asked = 0;
  #isFollowing = false;

  /** The tools that the user has allowed for the whole conversation. */
  alwaysAllowed = [];

  /** `onChange` hears when a run, its status or the workspace may have changed. */
  constructor({ onChange, onLaid, choices }) {
    Object.assign(this, { onChange, onLaid, choices });
    let lastTop = 0;
    addEventListener("scroll", () => {
      const below = document.documentElement.scrollHeight - scrollY - innerHeight;
      if (scrollY < lastTop && below > 1) this.#isFollowing = false;
      else if (below < NEAR_END_PX) this.#isFollowing = true;
      lastTop = scrollY;
    });
    new ResizeObserver(() => {
      if (this.#isFollowing && this.latest?.status === "running") {
        scrollTo(0, document.documentElement.scrollHeight);
      }
    }).observe(this.#root);
  }

  get latest() {
    return this.#views.at(-1) ?? null;
  }

  /** The turn that is going on, which is an earlier one if that was resumed. */
  get active() {
    return this.#views.findLast((view) => view.isActive) ?? null;
  }

  async show(runId) {
    this.#wanted = runId;
    try {
      if (!(await this.#load())) return;
    } catch (error) {
      if (this.#wanted !== runId) return;
      this.#lay({ turns: [], always_allowed: [] });
      return void fill(this.#root, unavailable(error, () => this.show(runId)));
    }
    this.#isFollowing = true;
    // The turns above grow as they load, and would push this one out of sight.
    await Promise.all(this.#views.map((view) => view.loaded));
    if (this.#wanted !== runId) return;
    const view = this.#views.find(({ id }) => id.startsWith(runId));
    if (view && view !== this.#views[0]) view.root.scrollIntoView();
    else if (!view?.isActive) scrollTo(0, 0);
  }

  shows(runId) {
    return this.#shown === runId;
  }

  /** After something may have changed it, here or in another tab. */
  async sync() {
    await this.#load().catch((error) => error.status === 404 && this.show(this.#wanted));
  }

  /** What was checked against the files says nothing once they change. */
  forgetChecks() {
    for (const view of this.#views) view.forgetChecks();
  }

  /** False if a later request has overtaken it. */
  async #load() {
    const [turn, runId] = [++this.#asked, this.#wanted];
    const found = runId ? await get(runRoute(runId, "/conversation")) : { turns: [], always_allowed: [] };
    if (turn === this.#asked) this.#lay(found);
    return runId === this.#wanted;
  }

  #lay({ turns, earlier, always_allowed }) {
    const views = turns.map(
      (run) =>
        this.#views.find((view) => view.shows(run)) ??
        new RunView(run, { onChange: () => this.#changed(), conversation: this }),
    );
    const isSame = views.length === this.#views.length && views.every((view, at) => view === this.#views[at]);
    for (const view of this.#views) if (!views.includes(view)) view.close();
    this.#views = views;
    this.#shown = this.#wanted;
    this.alwaysAllowed = always_allowed;
    if (!isSame || !views.length) {
      const href = `#run=${turns[0]?.parent_run_id}`;
      fill(this.#root, earlier && element("a.link", { href }, counted(earlier, "earlier turn")), views.map((view) => view.root));
    }
    this.#laid();
  }

  #changed() {
    this.#laid();
    this.onChange();
  }

  #laid() {
    const status = this.active && STATUSES[this.active.status];
    document.title = [status, this.latest?.run.goal.slice(0, 60), "Tallystick"].filter(Boolean).join(" · ");
    this.onLaid();
  }
}

function unavailable(error, retry) {
  const isUnknown = error.status === 404;
  return element(
    "div.callout.bad",
    { role: "alert" },
    element("h2", {}, isUnknown ? "There is no such run" : "The run could not be loaded"),
    element("p", {}, isUnknown ? "It was deleted, or it belongs to another key." : sentence(error.message)),
    !isUnknown && element("div.actions", {}, button("button", "Try again", retry)),
  );
}
