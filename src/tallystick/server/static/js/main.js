// Joins the page's parts, and shows the run that the address names.

import { post, runRoute } from "./api.js";
import { Composer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { byId } from "./dom.js";
import { WorkspaceFiles } from "./files.js";
import { forgetKey, takeKeyFromAddress } from "./key.js";
import { complain } from "./notices.js";
import { PastRuns } from "./past-runs.js";
import { offerThemes } from "./theme.js";
import { acceptUploads } from "./upload.js";

takeKeyFromAddress();

const pastRuns = new PastRuns();
const files = new WorkspaceFiles();
const conversation = new Conversation(() => {
  composer.reflect(conversation.latest);
  pastRuns.refresh();
  files.refresh();
});
const composer = new Composer({
  async start(request, headers) {
    const { run_id } = await post("runs", request, headers);
    history.pushState(null, "", `#run=${run_id}`);
    showAddress();
  },
  stop: () => post(runRoute(conversation.latest.id, "/cancel")),
});

function showAddress() {
  if (takeKeyFromAddress()) return location.reload();
  const runId = new URLSearchParams(location.hash.slice(1)).get("run");
  document.body.dataset.view = runId ? "run" : "welcome";
  showRail(false);
  pastRuns.select(runId);
  conversation.show(runId);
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
addEventListener("focus", () => Promise.all([pastRuns.refresh(), files.refresh()]));
byId("menu").addEventListener("click", () => showRail(byId("menu").ariaExpanded !== "true"));
byId("new-run").addEventListener("click", () => location.hash || showAddress());
byId("skip").addEventListener("click", () => composer.focus());
byId("forget-key").addEventListener("click", () => {
  forgetKey();
  composer.clear();
  location.replace(location.pathname);
});

offerThemes(byId("theme"));
acceptUploads(files);
showAddress();
showModel().catch(() => {});
