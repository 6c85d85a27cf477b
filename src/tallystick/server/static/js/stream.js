// A run's events, each once, across dropped connections. EventSource can't send the key's header.

import { request, runRoute } from "./api.js";

const FIRST_WAIT_MS = 300;
const LONGEST_WAIT_MS = 5000;
// The service sends heartbeats, so a connection this quiet died unnoticed, as in a laptop's sleep.
const LONGEST_SILENCE_MS = 60_000;
// A browser gives all its tabs six connections to a host. A tab without a slot only looks in.
const SLOTS = 3;
const GLANCE_MS = 400;
const BETWEEN_GLANCES_MS = 1500;

export class RunStream {
  #lastId = null;

  constructor(runId, signal) {
    this.route = runRoute(runId, "/events");
    this.signal = signal;
  }

  /**
   * Yields payloads up to the run's `answer` or `error`, and after a resume goes on from there.
   * It adds two types of its own, `connected` and `disconnected`.
   */
  async *events() {
    let wait = FIRST_WAIT_MS;
    while (!this.signal.aborted) {
      const release = await takeSlot();
      let hasFailed = false;
      try {
        for await (const payload of this.#connection(release ? LONGEST_SILENCE_MS : GLANCE_MS)) {
          if (this.signal.aborted) return;
          // Scraps of a draft could read as another number.
          if (release || payload.type !== "text_delta") yield payload;
          if (payload.run) return;
          if (payload.type !== "connected") wait = FIRST_WAIT_MS;
        }
      } catch (error) {
        if (error.status >= 400 && error.status < 500 && error.status !== 429) throw error;
        hasFailed = true;
      } finally {
        release?.();
      }
      if (this.signal.aborted) return;
      if (release || hasFailed) yield { type: "disconnected" };
      await new Promise((resolve) => setTimeout(resolve, release || hasFailed ? wait : BETWEEN_GLANCES_MS));
      wait = Math.min(wait * 2, LONGEST_WAIT_MS);
    }
  }

  async *#connection(silenceMs) {
    const headers = this.#lastId === null ? {} : { "Last-Event-ID": this.#lastId };
    const response = await request(this.route, { headers, signal: this.signal });
    yield { type: "connected" };
    let [id, data] = [this.#lastId, ""];
    for await (const line of lines(response.body, silenceMs)) {
      if (line.startsWith("id:")) id = line.slice(3).trim();
      if (line.startsWith("data:")) data += line.slice(5);
      if (line || !data) continue;
      this.#lastId = id;
      yield JSON.parse(data);
      data = "";
    }
  }
}

/** Gives the function that frees the slot, or null. Without locks, as over plain HTTP, a hidden tab gets none. */
async function takeSlot() {
  if (!navigator.locks) return document.hidden ? null : () => {};
  for (let slot = 0; slot < SLOTS; slot++) {
    const release = await new Promise((resolve) => {
      const hold = (lock) => (lock ? new Promise((free) => resolve(free)) : resolve(null));
      navigator.locks.request(`tallystick.stream.${slot}`, { ifAvailable: true }, hold).catch(() => resolve(null));
    });
    if (release) return release;
  }
  return null;
}

async function* lines(body, silenceMs) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  const hangUp = () => reader.cancel().catch(() => {});
  let unfinished = "";
  try {
    for (;;) {
      const watchdog = setTimeout(hangUp, silenceMs);
      const { done, value } = await reader.read().finally(() => clearTimeout(watchdog));
      if (done) return;
      const found = value.split("\n");
      found[0] = unfinished + found[0];
      unfinished = found.pop();
      yield* found.map((line) => line.replace(/\r$/, ""));
    }
  } finally {
    hangUp();
  }
}
