// Building elements. Strings only ever become text nodes, so nothing is parsed as HTML.

export const byId = (id) => document.getElementById(id);

/** `element("p.hint", {title}, "text", child)`. Attributes and children that are falsy are left out. */
export function element(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value) made.setAttribute(name, value === true ? "" : value);
  }
  return fill(made, children);
}

export function fill(parent, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child) fragment.append(child);
  parent.replaceChildren(fragment);
  return parent;
}

/** Runs one `action` at a time. It is never `disabled`, which would drop the keyboard's focus. */
export function button(classes, label, action, attributes = {}) {
  const made = element(`button.${classes}`, { type: "button", ...attributes }, label);
  made.addEventListener("click", async () => {
    if (made.ariaDisabled) return;
    made.ariaDisabled = "true";
    try {
      await action(made);
    } finally {
      made.ariaDisabled = null;
    }
  });
  return made;
}

/** A `<details>` whose body is built by `build()` when it is first opened. */
export function disclosure(classes, summary, build) {
  const made = element(`details.${classes}`, {}, element("summary", {}, summary));
  made.addEventListener("toggle", () => made.append(build()), { once: true });
  return made;
}

/** Text that may scroll, and so must be reachable by keyboard. */
export const block = (...text) => element("pre.block", { tabindex: "0" }, text);
