// Fetching a workspace file. A plain link could not carry the key.

import { fileRoute, request } from "./api.js";
import { element } from "./dom.js";

const KEPT_MS = 60_000;

/** An address for the file's bytes, as `type` whatever they hold. The caller revokes it. */
export async function blobAddress(path, type) {
  const bytes = await (await request(fileRoute(path))).blob();
  return URL.createObjectURL(new Blob([bytes], { type }));
}

export async function download(path) {
  const href = await blobAddress(path, "application/octet-stream");
  element("a", { href, download: path.split("/").at(-1) }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}
