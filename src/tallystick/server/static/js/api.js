// Requests to the service. A refused key brings up the prompt, and the request is then repeated.

import { askForKey, currentKey } from "./key.js";

/** `status` is 0 when no response came. The message is fit to show. */
export class ServiceError extends Error {
  constructor(message, status = 0) {
    super(message);
    this.status = status;
  }
}

export const runRoute = (id, rest = "") => `runs/${encodeURIComponent(id)}${rest}`;

export const fileRoute = (path) =>
  `agent/workspace/${path.split("/").map(encodeURIComponent).join("/")}`;

export const get = async (route, options) => (await request(route, options)).json();

export async function post(route, body = {}, headers = {}) {
  const response = await request(route, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...headers },
    body: JSON.stringify(body),
  });
  return response.json().catch(() => null);
}

export const remove = (route) => request(route, { method: "DELETE" });

export const withQuery = (route, fields) => `${route}?${new URLSearchParams(fields)}`;

export async function request(route, options = {}) {
  for (;;) {
    const key = currentKey();
    // A header can't carry other characters, and fetch would fail as if the service were down.
    const response = /^[ -~]+$/.test(key ?? "") ? await send(route, options, key) : null;
    if (response?.ok) return response;
    if (response && response.status !== 401) {
      throw new ServiceError(await reason(response), response.status);
    }
    if (key === currentKey()) await askForKey(key ? "The service did not accept that key." : "");
  }
}

async function send(route, options, key) {
  const headers = { ...options.headers, "X-API-Key": key };
  try {
    return await fetch(route, { ...options, headers, cache: "no-store" });
  } catch {
    throw new ServiceError("The service can't be reached. Is it still running?");
  }
}

async function reason(response) {
  const { detail } = await response.json().catch(() => ({}));
  const text = Array.isArray(detail)
    ? detail.map((each) => each.msg.replace(/^Value error, /, "")).join("; ")
    : (detail ?? `The service answered with status ${response.status}`);
  const wait = Number(response.headers.get("Retry-After"));
  return `${text.replace(/\.$/, "")}.${wait ? ` Try again in ${wait} s.` : ""}`;
}
