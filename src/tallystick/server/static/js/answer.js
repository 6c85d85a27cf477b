// The answer: plain text while it streams, then the tree that the service made of its Markdown.

import { element, fill } from "./dom.js";

const PLAIN_TAGS = new Set("p blockquote ul ol thead tbody tr em strong s code br hr".split(" "));

export class Answer {
  #draft = null;

  root = element("div.answer");

  extendDraft(text) {
    if (!this.#draft) {
      this.#draft = element("p.draft", { dir: "auto" });
      fill(this.root, element("p.label", {}, "Draft · numbers not traced yet"), this.#draft);
    }
    this.#draft.append(text);
  }

  /** Streamed text is not sent again, and joining what is either side of a gap could alter a number. */
  interrupt() {
    if (this.#draft && this.#draft.lastChild.data !== " […] ") this.#draft.append(" […] ");
  }

  clear() {
    this.#draft = null;
    fill(this.root);
  }

  /** `mark(index)` makes the element for one of the run's numbers. */
  show(run, nodes, mark) {
    this.clear();
    if (run.answer) {
      const prose = element("div.prose", { dir: "auto" }, build(nodes, mark));
      fill(this.root, element("h3.label", {}, "Answer"), prose);
    } else if (run.status === "completed") {
      fill(this.root, element("p.hint", {}, "The model finished without a written answer."));
    }
  }

  bringIntoView() {
    const { top } = this.root.getBoundingClientRect();
    if (top < 0 && top + this.root.offsetHeight > 0) this.root.scrollIntoView();
  }
}

const build = (nodes, mark) =>
  nodes.map((node) => (node?.tag ? buildElement(node, build(node.children, mark), mark) : node));

function buildElement(node, children, mark) {
  switch (node.tag) {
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
