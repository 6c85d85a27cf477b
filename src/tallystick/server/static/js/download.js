// Fetching a file. A plain link could not carry the key.

import { fileRoute, request, runRoute, withQuery } from "./api.js";
import { element } from "./dom.js";

const KEPT_MS = 60_000;

/** Where a file is as a run left it, or with no run as it is today. */
export const versionRoute = (path, runId) => (runId ? withQuery(runRoute(runId, "/file"), { path }) : fileRoute(path));

/** An address for the bytes, as `type` whatever they hold. The caller revokes it. */
export async function blobAddress(route, type) {
  const bytes = await (await request(route)).blob();
  return URL.createObjectURL(new Blob([bytes], { type }));
}

export async function save(route, name) {
  const href = await blobAddress(route, "application/octet-stream");
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

export const download = (path, runId) => save(versionRoute(path, runId), path.split("/").at(-1));
