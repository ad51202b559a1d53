// Names, shapes and verdicts, as every part of the page shows them.
import { element } from "./dom.js";

export const SAFE_MEANS =
  "An op is safe if it cannot fail and has no effect, so that it may run before its result is known to be needed.";

/** The evaluation before any number is typed. @type {Evaluation} */
export const UNBOUND = { sizes: new Map(), conditions: new Map(), violated: [] };

/** A name that is cut at its start when it does not fit. @param {string} name */
export function nameView(name) {
  const text = element("bdi", "", name);
  text.dir = "ltr";
  const view = element("span", "tail", text);
  view.title = name;
  return view;
}

/** @param {Size} size @param {Evaluation} [evaluation] */
const boundSize = (size, evaluation) =>
  typeof size === "string" && evaluation?.sizes.has(size) ? evaluation.sizes.get(size) : size;

/** @param {Size} size @param {Evaluation} [evaluation] */
export function sizeView(size, evaluation) {
  if (typeof size !== "string") return element("span", "", String(size ?? "?"));
  const bound = boundSize(size, evaluation);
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

/** The text of `shapeView`, without making elements. @param {Typed} value @param {Evaluation} [evaluation] */
export function shapeText(value, evaluation) {
  const sizes = value.shape?.map((size) => boundSize(size, evaluation) ?? "?");
  return value.type ?? `${value.dtype ?? "?"}[${sizes?.join(", ") ?? "*"}]`;
}

/** Its tone and its words. @param {Speculation} speculation @param {Evaluation} evaluation */
export function verdictOf({ verdict, when = "", reason }, evaluation) {
  if (verdict === "always") return ["good", "always safe"];
  if (verdict === "never") return ["", `never safe: ${reason}`];
  const truth = evaluation.conditions.get(when);
  if (typeof truth !== "boolean") return ["open", `safe when ${truth ?? when}`];
  return truth ? ["good", `safe: ${when} holds`] : ["bad", `not safe: ${when} fails`];
}

/** @param {Speculation} speculation @param {Evaluation} evaluation */
export function verdictView(speculation, evaluation) {
  const [tone, words] = verdictOf(speculation, evaluation);
  const view = element("span", `pill ${tone}`, words);
  view.title = SAFE_MEANS;
  return view;
}

/** Names repeat between functions and regions. @param {Place} place */
export const keyOf = ({ name, line, scope }) => `${line ?? scope ?? ""}\n${name}`;

/** @param {Place} value @returns {Target} */
export const valueTarget = ({ name, line, scope }) => ({ name, line, scope });

/** @param {OpPlace} op @returns {Target} */
export const opTarget = ({ name, number, line, scope }) => ({ op: name, number, line, scope });
