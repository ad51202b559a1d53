// The parts of the page that are text: each function gives the elements for one of them.
import { button, counted, element, nameView, shapeView, sizeView, valueTarget } from "./dom.js";

const MOST_CARDS = 200;

/** @param {Answer} answer */
export function summaryView({ values, ops, diagnostics }) {
  /** @param {string} severity */
  const count = (severity) => diagnostics.filter((entry) => entry.severity === severity).length;
  const [errors, warnings] = [count("error"), count("warning")];
  return [
    element("span", "", `${counted(values.length, "value")}, ${counted(ops.length, "op")}`),
    element("span", errors ? "pill bad" : "pill good", errors ? counted(errors, "error") : "no errors"),
    ...(warnings ? [element("span", "pill open", counted(warnings, "warning"))] : []),
  ];
}

/** @param {Subject} subject @param {Evaluation} evaluation */
export function headingView({ value, op }, evaluation) {
  const { name = "", line, scope } = value ?? op ?? {};
  const place = [line && `line ${line}`, scope && `in ${scope}`].filter(Boolean).join(", ");
  const lines = [element("h2", "", name), element("p", "faint", place)];
  if (!value) return lines;

  const [formulas, bound] = [shapeView(value), shapeView(value, evaluation)];
  const isBound = bound.textContent !== formulas.textContent;
  lines.push(element("p", "", formulas, isBound && element("span", "shape", " = ", bound)));
  const { known, bounds, halo, layout, thread_shape } = value;
  for (const [label, fact] of Object.entries({ holds: known, bounds, halo, layout, thread_shape })) {
    if (fact === undefined || fact === null) continue;
    const text = typeof fact === "string" ? fact : JSON.stringify(fact).replaceAll(",", ", ");
    const title = element("span", "faint", `${label.replace("_", " ")} `);
    lines.push(element("p", "", title, element("code", "", text)));
  }
  return lines;
}

/** A step's text, with the name of the op or value that it is about as a link.
 * @param {Step} step @param {Go} go */
function stepText({ text, value, op }, go) {
  const name = [op?.name, value.name].find((name) => name && text.includes(`\`${name}\``));
  if (name === undefined) return [text];
  const at = text.indexOf(`\`${name}\``);
  const link = button("link", () => go(valueTarget(value)), name);
  return [text.slice(0, at), link, text.slice(at + name.length + 2).replaceAll("`", "")];
}

/** @param {Explanation} explanation @param {Go} go */
export function explanationView({ axes }, go) {
  const rows = axes.map(({ axis, steps }) => {
    const items = steps.map((step) => {
      const passed = step.passed > 0 && element("span", "faint passed", `through ${counted(step.passed, "op")}`);
      const size = element("code", "", sizeView(step.size));
      const item = element("li", "", size, " ", ...stepText(step, go), " ", passed);
      item.style.setProperty("--depth", String(step.depth));
      return item;
    });
    const label = element("span", "faint", axis === null ? "rank" : `axis ${axis}`);
    return element("div", "axis", label, element("ul", "", ...items));
  });
  return rows.length ? [element("h3", "", "Why these sizes"), ...rows] : [];
}

/** @param {SizeSymbol[]} symbols */
export function symbolsView(symbols) {
  if (symbols.length === 0) return [element("p", "faint", "Every size is a number already.")];
  return symbols.slice(0, MOST_CARDS).map(({ name, origin, min, max }) => {
    const input = element("input", "");
    Object.assign(input, { name, inputMode: "numeric", placeholder: "any", autocomplete: "off" });
    const range = max === undefined ? `≥ ${min}` : `${min} to ${max}`;
    const note = element("span", "faint", ` ${range}${origin === "data" ? ", from data" : ""}`);
    return element("label", "symbol", element("span", "", element("code", "formula", name), note), input);
  });
}

/** @template Item @param {string} title @param {Item[]} items @param {(item: Item) => Node} view */
function section(title, items, view) {
  if (items.length === 0) return [];
  const hidden = items.length - MOST_CARDS;
  const rest = hidden > 0 && element("p", "faint", `and ${hidden} more`);
  return [element("section", "", element("h2", "", title), ...items.slice(0, MOST_CARDS).map(view), rest)];
}

/** @param {{ op?: string, line?: number }} place @param {Go} go */
const opLink = ({ op, line }, go) =>
  op !== undefined && button("link", () => go({ op, line }), nameView(line ? `${op}, line ${line}` : op));

/** @param {Answer} answer @param {Evaluation} evaluation @param {Go} go */
export function conditionsView({ requires, assumes }, evaluation, go) {
  /** @param {Condition} entry */
  const card = (entry) => {
    const truth = evaluation.conditions.get(entry.condition);
    const [tone, word] = truth === true ? ["good", "holds"] : truth === false ? ["bad", "fails"] : ["open", "open"];
    const left = typeof truth === "string" && truth !== entry.condition;
    return element(
      "div",
      truth === false ? "card error" : "card",
      element("div", "top", element("code", "", entry.condition), element("span", `pill ${tone}`, word)),
      left && element("p", "", element("span", "faint", "now "), element("code", "", truth)),
      entry.op !== undefined && element("p", "", opLink(entry, go)),
    );
  };
  return [...section("Requires", requires, card), ...section("Assumes", assumes, card)];
}

/** @param {Diagnostic} diagnostic @param {Node | false} below */
function diagnosticCard({ severity, code, message }, below) {
  const tone = { error: "bad", warning: "open", note: "" }[severity];
  const label = element("span", `pill ${tone}`, code);
  const parts = message.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
  return element("div", `card ${severity}`, label, element("p", "", ...parts), below);
}

/** @param {Diagnostic} diagnostic */
export const diagnosticInFull = (diagnostic) =>
  diagnosticCard(diagnostic, diagnostic.detail !== undefined && element("pre", "", diagnostic.detail));

/** @param {Diagnostic[]} diagnostics @param {Go} go */
export const diagnosticsView = (diagnostics, go) =>
  section("Diagnostics", diagnostics, (entry) =>
    diagnosticCard(entry, element("p", "faint", opLink(entry, go) || (entry.line ? `line ${entry.line}` : ""))),
  );
