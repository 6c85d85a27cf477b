// Putting amounts, times and names into words.

export const grouped = (amount) => amount.toLocaleString("en-US");

export const counted = (amount, noun) => `${grouped(amount)} ${noun}${amount === 1 ? "" : "s"}`;

export function cost(usage, model) {
  const dollars = usage.cost_usd;
  if (dollars === null) {
    return !usage.input_tokens || /^local(:|$)/.test(model) ? "no cost" : "no known price";
  }
  if (dollars === 0) return "no cost";
  return dollars < 0.0001 ? "under $0.0001" : `$${dollars.toFixed(dollars >= 1 ? 2 : 4)}`;
}

export function size(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  const power = Math.min(Math.floor(Math.log10(bytes) / 3), 3);
  return `${(bytes / 1000 ** power).toFixed(1)} ${["kB", "MB", "GB"][power - 1]}`;
}

export function when(timestamp) {
  const date = new Date(timestamp);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString([], { timeStyle: "short" })
    : date.toLocaleDateString([], { dateStyle: "medium" });
}

// Controls and direction overrides can make a name or a script read as something it is not.
const INVISIBLE = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f\u202a-\u202e\u2066-\u2069]|\r(?!\n|$)/g;

export const visible = (text) =>
  text.replace(INVISIBLE, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const STATUSES = {
  running: "Working",
  paused: "Needs approval",
  completed: "Done",
  partial: "Stopped short",
  failed: "Failed",
  cancelled: "Stopped",
};

/** The result calls every run that was cut off "cancelled", also one whose process was killed. */
export const statusWord = (run) => (run.error === "interrupted" ? "Interrupted" : STATUSES[run.status]);

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
