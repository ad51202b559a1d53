// The text about a picked value or op: its heading, its facts, and why its sizes are what they are.
import { conditionCard, diagnosticInFull } from "./conditions.js";
import { button, counted, element } from "./dom.js";
import { belongsTo } from "./graph.js";
import { layoutView, threadShapeView } from "./grids.js";
import { keyOf, shapeView, sizeView, valueTarget } from "./views.js";

/** @param {string} label @param {string | undefined} text */
const fact = (label, text) =>
  text !== undefined && element("p", "", element("span", "faint", `${label} `), element("code", "", text));

/** @param {Value} value @param {Evaluation} evaluation */
function valueLines(value, evaluation) {
  const [formulas, bound] = [shapeView(value), shapeView(value, evaluation)];
  const isBound = bound.textContent !== formulas.textContent;
  return [
    element("p", "", formulas, isBound && element("span", "shape", " = ", bound)),
    fact("holds", value.known),
    fact("bounds", value.bounds?.map(([low, high]) => `[${low}, ${high})`).join(" × ")),
    fact("halo", value.halo?.map(([before, after]) => `${before} before, ${after} after`).join(" × ")),
  ];
}

/** @param {Graph} graph @param {Subject} subject @param {Evaluation} evaluation */
export function headingView({ answer, roles }, { value, op }, evaluation) {
  const { name = "", line, scope } = value ?? op ?? {};
  const role = value ? roles.get(keyOf(value)) : undefined;
  const place = [line && `line ${line}`, scope && `in ${scope}`].filter(Boolean).join(", ");
  const requires = answer.requires.filter((entry) => op && belongsTo(entry, op));
  return [
    element("div", "title", element("h2", "", name), role && element("span", "pill role", role)),
    element("p", "faint", place),
    ...(value ? valueLines(value, evaluation) : []),
    ...requires.map((entry) => conditionCard(entry, evaluation, element("span", "faint", "The graph runs only if this holds."))),
    ...answer.diagnostics.filter((entry) => op && belongsTo(entry, op)).map((entry) => diagnosticInFull(entry)),
  ].filter((part) => part !== false);
}

/** @param {Value | null} value */
export function threadsView(value) {
  if (value?.layout && value.shape) return layoutView(value.layout, value.shape.map(Number));
  return value?.thread_shape ? threadShapeView(value.thread_shape, value.index) : [];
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
