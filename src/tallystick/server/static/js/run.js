// One run on the page: it follows the run's events and hands each to the part that shows it.

import { Answer } from "./answer.js";
import { get, post, remove, runRoute } from "./api.js";
import { approvalCard } from "./approval.js";
import { Changes } from "./changes.js";
import { button, element, fill } from "./dom.js";
import { endingCard } from "./ending.js";
import { STATUSES, sentence, visible } from "./format.js";
import { announce } from "./notices.js";
import { Receipt } from "./receipt.js";
import { offerRefresh, refreshSummary } from "./refresh.js";
import { numberButton } from "./source.js";
import { RunStream } from "./stream.js";
import { Timeline } from "./timeline.js";
import { Verification } from "./verify.js";

const REPAIRS = {
  numbers: "Sent the answer back: some numbers had no source",
  output: "Sent the answer back: it did not fit the schema",
  command: "Sent the answer back: the check failed",
};

const isActive = (status) => status === "running" || status === "paused";

/** What differs between two results of one run that has stopped, if anything does. */
const outline = (run) => JSON.stringify([run.status, run.error, run.steps.length, run.usage, run.undone, run.not_undone]);

export class RunView {
  #closing = new AbortController();
  #timeline = new Timeline();
  #answer = new Answer();
  #status = element("span.status");
  #question = element("div");
  #ending = element("div.ending");
  #actions = element("div.actions.run-actions");
  #unanswered = null;
  #isClosed = false;
  #heading;
  #stream;
  #changes;
  #receipt;
  #verification;

  /** `run` is the result object, which for a run in progress the events soon overtake. */
  constructor(run, { onChange, conversation }) {
    Object.assign(this, { run, id: run.run_id, onChange, conversation });
    this.#stream = new RunStream(this.id, this.#closing.signal);
    this.#changes = new Changes(this.id, { reload: () => this.#reload(), mark: (index) => this.#mark(index) });
    this.#receipt = new Receipt(run);
    const isLong = run.goal.length > 160;
    this.#heading = element(`h2.goal${isLong ? ".long" : ""}`, { dir: "auto", tabindex: isLong ? "0" : "-1" }, run.goal);
    const parts = [this.#timeline.root, this.#question, this.#answer.root, this.#ending, this.#actions];
    this.root = element(
      "article.run",
      {},
      element("div.work", {}, element("header", {}, this.#status, this.#heading), parts),
      this.#receipt.root,
      this.#changes.root,
    );
    this.#verification = new Verification(this.id, this.root);
    this.#showStatus(run.status);
    const followed = this.#follow();
    /** Settles once a run that has stopped is all on the page. */
    this.loaded = this.isActive ? null : followed;
  }

  /** A run in progress is kept up to date by its events. */
  shows(run) {
    return run.run_id === this.id && !this.#isClosed && (this.isActive || outline(run) === outline(this.run));
  }

  forgetChecks() {
    this.#verification.clear();
  }

  get isActive() {
    return isActive(this.status);
  }

  close() {
    this.#isClosed = true;
    this.#closing.abort();
  }

  async #follow() {
    try {
      for await (const event of this.#stream.events()) {
        if (event.run) await this.#end(event.run);
        else this.#apply(event);
      }
    } catch (error) {
      if (error.status === undefined) throw error;
      this.close();
      fill(this.#ending, trouble(`This run could not be loaded. ${sentence(error.message)}`, () => this.conversation.sync()));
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
      case "attachments_dropped":
        return timeline.addNote("Went on without a file that the model refused", event.message);
      case "approval_required":
        return this.#ask(event);
      case "approval_decided":
        this.#unanswered = null;
        this.#replace(this.#question);
        if (event.always && this.isActive) this.conversation.sync();
        return this.isActive && this.#setStatus("running");
      case "run_resumed":
        // A question that was open when the run was stopped is not sent again.
        return this.#unanswered && this.#ask(this.#unanswered);
      case "run_stopped":
        return event.status === "paused" || timeline.addNote(STATUSES[event.status]);
    }
  }

  #ask(event) {
    this.#unanswered = event;
    if (!this.isActive) return;
    this.#answer.clear();
    fill(this.#question, approvalCard(this.id, event));
    this.#setStatus("paused");
    this.#question.scrollIntoView({ block: "nearest" });
  }

  async #end(run) {
    const wasActive = this.isActive;
    this.run = run;
    this.#timeline.finish();
    this.#replace(this.#question);
    await this.#showEnding();
    this.#setStatus(run.status);
    if (wasActive && run.answer) this.#answer.bringIntoView();
    await this.#changes.show(run);
  }

  async #showEnding() {
    const run = this.run;
    const shown = await get(runRoute(this.id, "/answer")).catch(() => null);
    const mark = (index) => this.#mark(index);
    this.#answer.show(run, shown?.nodes ?? [run.answer], mark);
    this.#receipt.show(run, shown ?? { notes: run.warnings }, mark, this.#verification);
    const unchecked = "The numbers above are unchecked: their sources could not be loaded.";
    fill(
      this.#ending,
      !shown && trouble(unchecked, () => this.#showEnding()),
      shown?.checks.map(({ text, is_warning }) => element(`p.callout${is_warning ? ".bad" : ""}`, {}, visible(text))),
      run.refreshed_from && run.status === "completed" && refreshSummary(run),
      run.status !== "completed" && endingCard(run, () => this.#resume()),
    );
    const canRefresh = run.status === "completed" && !run.undone && shown?.inputs.length;
    fill(
      this.#actions,
      canRefresh && button("button", "Refresh…", () => offerRefresh(this.id, shown.inputs)),
      button("link", "Delete this run", () => this.#delete()),
    );
  }

  #mark(index) {
    return numberButton(this.id, this.run.numbers[index], (position) => this.#timeline.reveal(position));
  }

  async #resume() {
    await post(runRoute(this.id, "/resume"), await this.conversation.choices.read());
    this.#replace(this.#ending);
    fill(this.#actions);
    this.#answer.clear();
    this.#receipt.reopen();
    this.#changes.hide();
    this.#setStatus("running");
    this.#follow();
  }

  async #delete() {
    if (!confirm("Delete this run for good? Its files stay as they are, and can no longer be undone.")) return;
    await remove(runRoute(this.id));
    const parent = this.run.parent_run_id;
    const address = parent ? `#run=${parent}` : "#";
    if (location.hash === address) await this.conversation.sync();
    else location.hash = address;
    this.onChange();
  }

  /** After an undo or a redo. */
  async #reload() {
    this.run = await get(runRoute(this.id));
    this.conversation.forgetChecks();
    await this.#showEnding();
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

const trouble = (text, retry) =>
  element("div.callout.bad", { role: "alert" }, element("p", {}, text), element("div.actions", {}, button("button", "Try again", retry)));
