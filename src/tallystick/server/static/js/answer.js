// The answer: plain text while it streams, then the tree that the service made of its Markdown.

import { button, element, fill } from "./dom.js";
import { download } from "./download.js";
import { isPicture, picture } from "./picture.js";

const GAP = " […] ";
const PLAIN_TAGS = new Set("p blockquote ul ol thead tbody tr em strong s code br hr".split(" "));

export class Answer {
  #draft = null;

  root = element("div.answer");

  extendDraft(text) {
    if (!this.#draft) {
      this.#draft = element("p.draft", { dir: "auto" });
      fill(this.root, element("p.label", {}, "Draft · numbers not traced yet"), this.#draft);
    }
    // One growing text is laid out far faster than thousands of small ones.
    const last = this.#draft.lastChild;
    if (last && last.data !== GAP) last.appendData(text);
    else this.#draft.append(text);
  }

  /** Streamed text is not sent again, and joining what is either side of a gap could alter a number. */
  interrupt() {
    if (this.#draft && this.#draft.lastChild.data !== GAP) this.#draft.append(GAP);
  }

  clear() {
    this.#draft = null;
    fill(this.root);
  }

  /** `mark(index)` makes the element for one of the run's numbers. */
  show(run, nodes, mark) {
    this.clear();
    if (run.answer) {
      fill(this.root, element("h3.label", {}, "Answer"), prose(nodes, run.run_id, mark));
    } else if (run.status === "completed") {
      fill(this.root, element("p.hint", {}, "The model finished without a written answer."));
    }
  }

  bringIntoView() {
    const { top } = this.root.getBoundingClientRect();
    if (top < 0 && top + this.root.offsetHeight > 0) this.root.scrollIntoView();
  }
}

/** An answer or a report. The files that it names are shown as the run left them. */
export function prose(nodes, runId, mark) {
  const build = (some) => some.map((node) => (node?.tag ? buildElement(node, build(node.children), runId, mark) : node));
  return element("div.prose", { dir: "auto" }, build(nodes));
}

function buildElement(node, children, runId, mark) {
  switch (node.tag) {
    case "picture":
    case "file":
      if (node.tag === "picture" && isPicture(node.path)) return picture(node.path, runId);
      return element("span", {}, children, " ", button("link", "(download)", () => download(node.path, runId), { "aria-label": `Download ${node.path}` }));
    case "number":
      return mark(node.index);
    case "a": {
      const { href } = node;
      return element("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, children);
    }
    case "li":
      return element("li", { "data-marker": node.marker === "*" ? "•" : node.marker }, element("div", {}, children));
    case "td":
    case "th":
      return element(node.tag, { "data-align": node.align }, children);
    case "table":
      return element("div.table", { tabindex: "0" }, element("table", {}, children));
    case "pre":
      return element("pre.block", { tabindex: "0", "data-language": node.language }, children);
  }
  // The page's own headings take the first three levels.
  if (/^h[1-6]$/.test(node.tag)) return element(`h4.${node.tag}`, {}, children);
  return element(PLAIN_TAGS.has(node.tag) ? node.tag : "span", {}, children);
}
