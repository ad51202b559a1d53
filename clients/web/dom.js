// Building the page. A model's text only ever becomes a text node or a title.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string | false | undefined)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

/**
 * @param {string} className
 * @param {() => void} action
 * @param {(Node | string | false | undefined)[]} children
 */
export function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.type = "button";
  made.addEventListener("click", action);
  return made;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {number} count @param {string} noun */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} [attributes]
 */
export function svgElement(tag, attributes = {}) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/**
 * Shows the first `most` items, and a button for the next ones.
 * @template Item
 * @param {Item[]} items
 * @param {number} most
 * @param {(item: Item) => HTMLElement} view
 * @returns {HTMLElement[]}
 */
export function firstOf(items, most, view) {
  const NEXT = 200;
  if (items.length <= most + 1) return items.map(view);
  const showRest = () => {
    const views = firstOf(items.slice(most), NEXT, view);
    more.replaceWith(...views);
    views[0].querySelector("button")?.focus();
  };
  const more = button("link more", showRest, `and ${(items.length - most).toLocaleString("en")} more`);
  return [...items.slice(0, most).map(view), more];
}

/** Gives each task a test of whether it is still the newest of its kind. */
export function turns() {
  let newest = 0;
  return () => {
    const own = ++newest;
    return () => own === newest;
  };
}
