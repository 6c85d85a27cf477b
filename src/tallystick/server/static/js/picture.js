// An image as a run left it, shown in the page.

import { element, fill } from "./dom.js";
import { blobAddress, versionRoute } from "./download.js";
import { visible } from "./format.js";

const SVG = "image/svg+xml";
const TYPES = new Map([
  ["png", "image/png"],
  ["jpg", "image/jpeg"],
  ["jpeg", "image/jpeg"],
  ["gif", "image/gif"],
  ["webp", "image/webp"],
  ["svg", SVG],
]);
const DRAWN_PX = 1600;

const typeOf = (path) => TYPES.get(path.match(/\.(\w+)$/)?.[1].toLowerCase());

export const isPicture = (path) => Boolean(typeOf(path));

export function picture(path, runId) {
  const frame = element("span.picture");
  load(path, runId).then(
    (image) => fill(frame, image),
    (error) => {
      const why = error.status === undefined ? "It is not a readable image." : error.message;
      fill(frame, element("span.hint", {}, `${visible(path)} can't be shown. ${why}`));
    },
  );
  return frame;
}

async function load(path, runId) {
  const src = await blobAddress(versionRoute(path, runId), typeOf(path));
  const image = element("img", { src, alt: visible(path) });
  try {
    await image.decode();
    return typeOf(path) === SVG ? drawn(image) : image;
  } finally {
    URL.revokeObjectURL(src);
  }
}

/** In an `<img>` an SVG runs no script, but opened in a tab it would, with this page's origin. */
function drawn(image) {
  const [width, height] = [image.naturalWidth || 640, image.naturalHeight || 480];
  const scale = DRAWN_PX / Math.max(width, height);
  const canvas = element("canvas", { role: "img", "aria-label": image.alt });
  [canvas.width, canvas.height] = [width * scale, height * scale];
  canvas.style.width = `${width}px`;
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas;
}
