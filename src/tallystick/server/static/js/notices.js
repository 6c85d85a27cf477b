// Telling the user what happened: on screen for a moment, or to a screen reader alone.

import { button, byId, element } from "./dom.js";

const SHOWN_MS = 5000;

export function announce(text) {
  byId("announcer").textContent = text;
}

export function toast(text) {
  const shown = element("p.toast", {}, text);
  byId("toasts").append(shown);
  setTimeout(() => shown.remove(), SHOWN_MS);
}

/** A failure stays until it is dismissed. */
export function complain(text) {
  const toasts = byId("toasts");
  if ([...toasts.children].some((each) => each.firstChild.textContent === text)) return;
  const dismiss = button("link", "Dismiss", () => shown.remove());
  const shown = element("p.toast.bad", {}, text, dismiss);
  toasts.append(shown);
}
