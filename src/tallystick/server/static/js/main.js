// Joins the page's parts, and shows the run that the address names.

import { post, remove, runRoute } from "./api.js";
import { Composer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { byId } from "./dom.js";
import { WorkspaceFiles } from "./files.js";
import { forgetKey, takeKeyFromAddress } from "./key.js";
import { complain } from "./notices.js";
import { PastRuns } from "./past-runs.js";
import { offerThemes } from "./theme.js";
import { ToolChoices } from "./tool-choices.js";
import { acceptUploads } from "./upload.js";

takeKeyFromAddress();

const otherTabs = new BroadcastChannel("tallystick");
const pastRuns = new PastRuns();
const files = new WorkspaceFiles();
const choices = new ToolChoices();
const conversation = new Conversation({
  choices,
  onLaid: () => composer.reflect(conversation),
  onChange() {
    otherTabs.postMessage("changed");
    refreshLists();
  },
});
const composer = new Composer({
  choices,
  arrive,
  async start(request, headers) {
    const { run_id } = await post("runs", request, headers);
    history.pushState(null, "", `#run=${run_id}`);
    conversation.forgetChecks();
    otherTabs.postMessage("changed");
    showAddress();
  },
  stop: () => conversation.active && post(runRoute(conversation.active.id, "/cancel")),
  askAgain,
});

const refreshLists = () => Promise.all([pastRuns.refresh(), files.refresh()]);
const catchUp = () => Promise.all([refreshLists(), conversation.sync()]);

/** Only a run that is at rest can be told, so one that is working is stopped for a moment. */
async function askAgain() {
  const view = conversation.active ?? conversation.latest;
  const stopped = view.status === "running" && (await post(runRoute(view.id, "/cancel")));
  await remove(runRoute(view.id, "/approvals"));
  if (stopped?.status === "cancelled") {
    await post(runRoute(view.id, "/resume"), await choices.read());
    view.close();
  }
  await conversation.sync();
}

/** The page lags behind its address, and a goal sent meanwhile must not join the conversation that was left. */
async function arrive() {
  while (!conversation.shows(addressedRun())) await conversation.show(addressedRun());
}

function addressedRun() {
  return new URLSearchParams(location.hash.slice(1)).get("run");
}

function showAddress() {
  if (takeKeyFromAddress()) return location.reload();
  const runId = addressedRun();
  document.body.dataset.view = runId ? "run" : "welcome";
  showRail(false);
  pastRuns.select(runId);
  conversation.show(runId);
  refreshLists();
  if (!runId) composer.focus();
}

function showRail(isShown) {
  byId("menu").ariaExpanded = String(isShown);
  document.body.classList.toggle("rail-open", isShown);
}

async function showModel() {
  const health = await fetch("health").then((response) => response.json());
  byId("model").textContent = byId("model").title = health.model;
}

// A button's failed request ends up here, so no action can fail in silence.
addEventListener("unhandledrejection", (event) => {
  if (event.reason?.status === undefined) return;
  event.preventDefault();
  complain(event.reason.message);
});
addEventListener("hashchange", showAddress);
addEventListener("focus", catchUp);
otherTabs.addEventListener("message", catchUp);
byId("menu").addEventListener("click", () => showRail(byId("menu").ariaExpanded !== "true"));
byId("new-run").addEventListener("click", () => location.hash || showAddress());
byId("skip").addEventListener("click", () => composer.focus());
byId("forget-key").addEventListener("click", () => {
  forgetKey();
  composer.clear();
  location.replace(location.pathname);
});

offerThemes(byId("theme"));
acceptUploads(files, () => {
  conversation.forgetChecks();
  otherTabs.postMessage("changed");
});
showAddress();
showModel().catch(() => {});
