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

/** A name that is cut at its start when it does not fit. @param {string} name */
export function nameView(name) {
  const text = element("bdi", "", name);
  text.dir = "ltr";
  const view = element("span", "tail", text);
  view.title = name;
  return view;
}

/** @param {Size} size @param {Evaluation} [evaluation] */
export function sizeView(size, evaluation) {
  if (typeof size !== "string") return element("span", "", String(size ?? "?"));
  const bound = evaluation?.sizes.has(size) ? evaluation.sizes.get(size) : size;
  const view = element("span", typeof bound === "number" ? "bound" : "formula", String(bound ?? "?"));
  view.title = size;
  return view;
}

/** @param {Typed} value @param {Evaluation} [evaluation] */
export function shapeView(value, evaluation) {
  if (value.type) return element("span", "shape", value.type);
  const sizes = value.shape?.flatMap((size) => [", ", sizeView(size, evaluation)]).slice(1);
  return element("span", "shape", value.dtype ?? "?", "[", ...(sizes ?? ["*"]), "]");
}

/** @param {Typed} value */
export const shapeText = (value) =>
  value.type ?? `${value.dtype ?? "?"}[${value.shape?.map((size) => size ?? "?").join(", ") ?? "*"}]`;

/** @param {Speculation} speculation @param {Evaluation} evaluation */
export function verdictView({ verdict, when = "", reason }, evaluation) {
  if (verdict === "always") return element("span", "pill good", "always safe");
  if (verdict === "never") return element("span", "pill", `never safe: ${reason}`);
  const truth = evaluation.conditions.get(when);
  if (typeof truth !== "boolean") return element("span", "pill open", `safe when ${truth ?? when}`);
  const text = truth ? `safe: ${when} holds` : `not safe: ${when} fails`;
  return element("span", truth ? "pill good" : "pill bad", text);
}

/** @param {Place} value @returns {Target} */
export const valueTarget = ({ name, line, scope }) => ({ name, line, scope });

/** @param {Place} op @returns {Target} */
export const opTarget = ({ name, line, scope }) => ({ op: name, line, scope });
