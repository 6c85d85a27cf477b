// A run on the page, under the runs that it follows up.

import { get, runRoute } from "./api.js";
import { byId, element, fill } from "./dom.js";
import { STATUSES, sentence } from "./format.js";
import { RunView } from "./run.js";

const MOST_SHOWN = 10;
const NEAR_END_PX = 120;

export class Conversation {
  #root = byId("conversation");
  #views = [];
  #wanted = null;
  #isFollowing = false;

  /** `onChange` hears when the latest run, its status or the workspace may have changed. */
  constructor(onChange) {
    this.onChange = onChange;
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

  async show(runId) {
    this.#wanted = runId;
    try {
      const runs = runId ? await this.#chain(runId) : [];
      if (this.#wanted === runId) this.#lay(runs);
    } catch (error) {
      if (this.#wanted !== runId) return;
      this.#lay([]);
      fill(this.#root, unavailable(error));
    }
  }

  async #chain(runId) {
    const runs = [await get(runRoute(runId))];
    while (runs[0].parent_run_id && runs.length < MOST_SHOWN) {
      const id = runs[0].parent_run_id;
      const parent = this.#viewOf(id)?.run ?? (await get(runRoute(id)).catch(() => null));
      if (!parent) break;
      runs.unshift(parent);
    }
    return runs;
  }

  #viewOf(runId) {
    return this.#views.find((view) => view.id === runId);
  }

  #lay(runs) {
    const views = runs.map(
      (run) => this.#viewOf(run.run_id) ?? new RunView(run, () => this.#changed()),
    );
    for (const view of this.#views) if (!views.includes(view)) view.close();
    this.#views = views;
    const earlier = runs[0]?.parent_run_id;
    fill(
      this.#root,
      earlier && element("a.link", { href: `#run=${earlier}` }, "Earlier in this conversation"),
      views.map((view) => view.root),
    );
    this.#isFollowing = true;
    if (views.length > 1) this.latest.root.scrollIntoView();
    else scrollTo(0, 0);
    this.#changed();
  }

  #changed() {
    const latest = this.latest;
    const status = latest?.isActive && STATUSES[latest.status];
    document.title = [status, latest?.run.goal.slice(0, 60), "Tallystick"].filter(Boolean).join(" · ");
    this.onChange();
  }
}

function unavailable(error) {
  const isUnknown = error.status === 404;
  return element(
    "div.callout.bad",
    { role: "alert" },
    element("h2", {}, isUnknown ? "There is no such run" : "The run could not be loaded"),
    element("p", {}, isUnknown ? "It was deleted, or it belongs to another key." : sentence(error.message)),
  );
}
