// One run on the page: it follows the run's events and hands each to the part that shows it.

import { Answer } from "./answer.js";
import { get, post, runRoute } from "./api.js";
import { approvalCard } from "./approval.js";
import { Changes } from "./changes.js";
import { button, element, fill } from "./dom.js";
import { STATUSES, sentence, statusWord } from "./format.js";
import { announce } from "./notices.js";
import { Receipt } from "./receipt.js";
import { numberButton } from "./source.js";
import { RunStream } from "./stream.js";
import { Timeline } from "./timeline.js";

const ENDINGS = { partial: "Stopped short", failed: "The run failed", cancelled: "Stopped" };
const REPAIRS = {
  numbers: "Sent the answer back: some numbers had no source",
  output: "Sent the answer back: it did not fit the schema",
};

export class RunView {
  #closing = new AbortController();
  #timeline = new Timeline();
  #answer = new Answer();
  #status = element("span.status");
  #question = element("div");
  #ending = element("div");
  #heading;
  #stream;
  #changes;
  #receipt;

  /** `run` is the result object, which for a run in progress the events soon overtake. */
  constructor(run, onChange) {
    this.run = run;
    this.id = run.run_id;
    this.onChange = onChange;
    this.#stream = new RunStream(this.id, this.#closing.signal);
    this.#changes = new Changes(this.id, () => this.#reload());
    this.#receipt = new Receipt(run);
    const isLong = run.goal.length > 160;
    this.#heading = element(`h2.goal${isLong ? ".long" : ""}`, { dir: "auto", tabindex: isLong ? "0" : "-1" }, run.goal);
    const parts = [this.#timeline.root, this.#question, this.#answer.root, this.#ending];
    this.root = element(
      "article.run",
      {},
      element("div.work", {}, element("header", {}, this.#status, this.#heading), parts),
      this.#receipt.root,
      this.#changes.root,
    );
    this.#showStatus(run.status);
    this.#follow();
  }

  get isActive() {
    return this.status === "running" || this.status === "paused";
  }

  close() {
    this.#closing.abort();
  }

  async #follow() {
    for await (const event of this.#stream.events()) {
      if (event.run) await this.#end(event.run);
      else this.#apply(event);
    }
  }

  #apply(event) {
    const timeline = this.#timeline;
    switch (event.type) {
      case "connected":
        return timeline.showActivity(null);
      case "disconnected":
        this.#answer.interrupt();
        return timeline.showActivity("Connection lost. The run goes on; reconnecting…");
      case "notice":
        return timeline.showActivity(event.message, event.progress);
      case "still_running":
        return timeline.showActivity(`Running for ${event.seconds} s: ${event.output || "no output yet"}`);
      case "retrying":
        this.#answer.clear();
        return timeline.showActivity(`${sentence(event.message)} Trying again in ${Math.ceil(event.delay)} s…`);
      case "text_delta":
        this.#answer.extendDraft(event.text);
        return timeline.showActivity("Writing…");
      case "thinking":
        if (event.text) this.#answer.clear();
        this.#receipt.showUsage(event.usage);
        return timeline.addThought(event);
      case "tool_call":
        this.#answer.clear();
        return timeline.addCall(event);
      case "tool_result":
        return timeline.addResult(event);
      case "repairing":
        this.#answer.clear();
        return timeline.addNote(REPAIRS[event.check] ?? "Sent the answer back", event.message);
      case "compacted":
        return timeline.addNote("Shortened the history to fit the model");
      case "approval_required":
        return this.#ask(event);
      case "approval_decided":
        this.#replace(this.#question);
        return this.isActive && this.#setStatus("running");
      case "run_stopped":
        return event.status === "paused" || timeline.addNote(STATUSES[event.status]);
    }
  }

  #ask(event) {
    if (!this.isActive) return;
    this.#answer.clear();
    fill(this.#question, approvalCard(this.id, event));
    this.#setStatus("paused");
    this.#question.scrollIntoView({ block: "nearest" });
  }

  async #end(run) {
    const wasActive = this.isActive;
    const shown = await get(runRoute(this.id, "/answer")).catch(() => ({ nodes: [run.answer] }));
    const mark = (index) => numberButton(run.numbers[index], (step) => this.#timeline.reveal(step));
    this.run = run;
    this.#timeline.finish();
    this.#replace(this.#question);
    this.#answer.show(run, shown.nodes, mark);
    this.#receipt.show(run, shown, mark);
    fill(this.#ending, run.status !== "completed" && this.#explanation(run));
    this.#setStatus(run.status);
    if (wasActive && run.answer) this.#answer.bringIntoView();
    await this.#changes.show(run);
  }

  #explanation(run) {
    const resume = async () => {
      await post(runRoute(this.id, "/resume"));
      this.#replace(this.#ending);
      this.#answer.clear();
      this.#receipt.reopen();
      this.#setStatus("running");
      this.#follow();
    };
    return element(
      `div.callout.${run.status === "failed" ? "bad" : "warn"}`,
      {},
      element("h3", {}, run.error === "interrupted" ? statusWord(run) : ENDINGS[run.status]),
      element("p", {}, sentence(run.error_message ?? run.error ?? "")),
      element("div.actions", {}, button("button", "Resume", resume)),
    );
  }

  /** After an undo or a redo. */
  async #reload() {
    this.run = await get(runRoute(this.id));
    this.#receipt.showFiles(this.run);
    this.onChange();
    return this.run;
  }

  /** Empties `part`, keeping the keyboard's place if it was in there. */
  #replace(part) {
    if (part.contains(document.activeElement)) this.#heading.focus({ preventScroll: true });
    fill(part);
  }

  #setStatus(status) {
    if (status === this.status) return;
    this.#showStatus(status);
    announce(STATUSES[status]);
    this.onChange();
  }

  #showStatus(status) {
    this.status = this.root.dataset.status = this.#status.dataset.status = status;
    this.#status.textContent = STATUSES[status];
  }
}
