// A run's events, each once, across dropped connections. EventSource can't send the key's header.

import { request, runRoute } from "./api.js";

const FIRST_WAIT_MS = 300;
const LONGEST_WAIT_MS = 5000;
// The service sends heartbeats, so a connection this quiet died unnoticed, as in a laptop's sleep.
const LONGEST_SILENCE_MS = 60_000;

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
      try {
        for await (const payload of this.#connection()) {
          if (this.signal.aborted) return;
          yield payload;
          if (payload.run) return;
          if (payload.type !== "connected") wait = FIRST_WAIT_MS;
        }
      } catch (error) {
        if (error.status >= 400 && error.status < 500 && error.status !== 429) throw error;
      }
      if (this.signal.aborted) return;
      yield { type: "disconnected" };
      await new Promise((resolve) => setTimeout(resolve, wait));
      wait = Math.min(wait * 2, LONGEST_WAIT_MS);
    }
  }

  async *#connection() {
    const headers = this.#lastId === null ? {} : { "Last-Event-ID": this.#lastId };
    const response = await request(this.route, { headers, signal: this.signal });
    yield { type: "connected" };
    let [id, data] = [this.#lastId, ""];
    for await (const line of lines(response.body)) {
      if (line.startsWith("id:")) id = line.slice(3).trim();
      if (line.startsWith("data:")) data += line.slice(5);
      if (line || !data) continue;
      this.#lastId = id;
      yield JSON.parse(data);
      data = "";
    }
  }
}

async function* lines(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  const hangUp = () => reader.cancel().catch(() => {});
  let unfinished = "";
  try {
    for (;;) {
      const watchdog = setTimeout(hangUp, LONGEST_SILENCE_MS);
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
