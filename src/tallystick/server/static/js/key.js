// The service's key: taken from the link or asked for, and kept for this tab.

import { byId } from "./dom.js";

const STORED = "tallystick.key";

let asking = null;

export const currentKey = () => sessionStorage.getItem(STORED) ?? localStorage.getItem(STORED);

/** Moves a `#key=` out of the address, where it would be copied and seen. Says if there was one. */
export function takeKeyFromAddress() {
  // In a fragment `+` is itself, and keys in base 64 have it.
  const fields = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  if (!fields.has("key")) return false;
  sessionStorage.setItem(STORED, fields.get("key"));
  fields.delete("key");
  history.replaceState(null, "", location.pathname + (fields.size ? `#${fields}` : ""));
  return true;
}

export function forgetKey() {
  sessionStorage.removeItem(STORED);
  localStorage.removeItem(STORED);
}

/** Resolves once a key has been entered. Requests that need one meanwhile share the prompt. */
export function askForKey(problem) {
  asking ??= new Promise((resolve) => {
    const dialog = byId("key-dialog");
    forgetKey();
    byId("key-problem").textContent = problem;
    dialog.oncancel = (event) => event.preventDefault();
    byId("key-form").onsubmit = (event) => {
      event.preventDefault();
      const storage = byId("remember").checked ? localStorage : sessionStorage;
      storage.setItem(STORED, byId("key").value.trim());
      byId("key").value = "";
      dialog.close();
      asking = null;
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}
