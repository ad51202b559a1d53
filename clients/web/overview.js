// The first view of a graph: what goes in, what comes out, and what it costs.
import { diagnosticInFull, opLink } from "./conditions.js";
import { button, counted, element, firstOf } from "./dom.js";
import { bytesText, indexOfMost, macsText, plotView } from "./plot.js";
import { nameView, shapeView, valueTarget } from "./views.js";

const FIRST_PORTS = 5;

/** Later errors often follow from the first. @param {Answer} answer @param {Go} go */
export function firstErrorView({ diagnostics }, go) {
  const error = diagnostics.find(({ severity }) => severity === "error");
  return error ? [diagnosticInFull(error, opLink(error, go))] : [];
}

/** @param {Answer} answer @param {Evaluation} evaluation @param {Go} go */
export function interfaceView({ inputs, outputs }, evaluation, go) {
  /** @param {Port} port */
  const row = (port) =>
    element(
      "div",
      "port",
      port.name ? button("link", () => go(valueTarget(port)), nameView(port.name)) : element("span", "faint", "missing"),
      element("span", "", shapeView(port, evaluation), port.has_default && element("span", "faint", " has a default")),
    );
  /** @param {string} title @param {Port[]} ports */
  const panel = (title, ports) => {
    const rows = ports.length ? firstOf(ports, FIRST_PORTS, row) : [element("p", "faint", "None.")];
    const made = element("section", "panel", element("h3", "", title), element("div", "ports", ...rows));
    made.id = title.toLowerCase();
    return made;
  };
  return [panel("Inputs", inputs), panel("Outputs", outputs)];
}

/** A number too large for a double comes as its digits. @param {Size | undefined} size */
const numberOf = (size) => (size === null ? NaN : Number(size));

/** @param {string} title @param {string} figure @param {Size} formula @param {string} caveat */
function tile(title, figure, formula, caveat) {
  const code = element("code", "", String(formula));
  code.title = String(formula);
  const note = caveat !== "" && element("span", "faint", caveat);
  return element("div", "tile", element("span", "faint", title), element("b", "", figure), note, typeof formula === "string" && code);
}

/** @param {Cost} cost @param {Evaluation | undefined} at */
function tilesView({ macs, weight_bytes, peak_bytes, uncounted, unsized, is_upper_bound }, at) {
  /** @param {number} amount @param {(amount: number) => string} text @param {boolean} isPartial */
  const figure = (amount, text, isPartial) =>
    Number.isNaN(amount) ? "–" : `${isPartial ? "≥ " : is_upper_bound ? "≤ " : ""}${text(amount)}`;
  const peak = at?.peaks ? Math.max(0, ...at.peaks.map(numberOf)) : numberOf(peak_bytes);
  const weights = numberOf(weight_bytes);
  return element(
    "div",
    "tiles",
    tile(
      "work",
      figure(numberOf(at?.macs ?? macs), macsText, uncounted.length > 0),
      macs,
      uncounted.length ? `without ${counted(uncounted.length, "op")} of unknown cost` : "",
    ),
    tile("weights", Number.isNaN(weights) ? "–" : bytesText(weights), null, ""),
    tile(
      "peak memory",
      figure(peak, bytesText, peak_bytes === null),
      peak_bytes,
      unsized.length ? `without ${counted(unsized.length, "value")} of unknown size` : "",
    ),
  );
}

/** @param {Sample} sample */
function sizesNote({ sizes, typed }) {
  /** @param {boolean} isTyped */
  const listed = (isTyped) =>
    [...sizes].filter(([name]) => typed.has(name) === isTyped).map((pair) => pair.join("\u00a0=\u00a0")).join(", ");
  const parts = [listed(true), listed(false) && `example sizes ${listed(false)}`].filter(Boolean);
  return parts.length > 0 && element("p", "note", `At ${parts.join(", with ")}.`);
}

/** @param {Graph} graph @param {Cost} cost @param {Evaluation} at @param {Go} go */
function memoryView({ timeline }, cost, at, go) {
  const [bytes, peaks] = [at.live_bytes?.map(numberOf) ?? [], at.peaks?.map(numberOf) ?? []];
  if (bytes.length === 0 || bytes.some(Number.isNaN)) return [];
  const peak = cost.peaks[indexOfMost(peaks)];
  const link = peak !== undefined && opLink(peak, go);
  const within = peak?.within !== undefined && element("span", "faint", `within ${peak.within}`);
  return [
    element("h3", "", "Live memory, without weights"),
    plotView(timeline, bytes, go),
    ...(link ? [element("p", "peak-at", element("span", "faint", "peak at"), link, within)] : []),
  ];
}

/** @param {Graph} graph @param {Sample | string} sample or why there is none @param {Go} go */
export function costView(graph, sample, go) {
  const { cost } = graph.answer;
  if (!cost) return [];
  const heading = element("h3", "", "Cost");
  if (typeof sample === "string") return [heading, element("p", "note", sample), tilesView(cost, undefined)];
  const parts = [heading, sizesNote(sample), tilesView(cost, sample.evaluation)];
  return [...parts.filter((part) => part !== false), ...memoryView(graph, cost, sample.evaluation, go)];
}
