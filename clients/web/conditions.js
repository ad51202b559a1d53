// Whether the graph can run: the summary at the top, and cards for requirements and diagnostics.
import { button, counted, element, firstOf } from "./dom.js";
import { nameView } from "./views.js";

const FIRST_CARDS = 30;
const SEVERITIES = ["error", "warning", "note"];

/** @param {Answer} answer @param {Evaluation} evaluation @param {string[]} refusals of typed sizes */
export function summaryView({ diagnostics }, { violated }, refusals) {
  /** @param {string} severity */
  const count = (severity) => diagnostics.filter((entry) => entry.severity === severity).length;
  const [errors, warnings] = [count("error"), count("warning")];
  const others = violated.length > 1 ? `, and ${violated.length - 1} more` : "";
  const pills = [
    violated.length > 0 && ["bad", `cannot run: ${violated[0].condition}${others}`],
    errors > 0 && ["bad", counted(errors, "error")],
    refusals.length > 0 && ["open", `not using the size typed for ${refusals.join(", ")}`],
    errors + violated.length + refusals.length === 0 && ["good", "no errors"],
    warnings > 0 && ["open", counted(warnings, "warning")],
  ];
  return pills.filter((pill) => pill !== false).map(([tone, words]) => element("span", `pill ${tone}`, words));
}

/** @param {OpMention} mention @param {Go} go */
export const opLink = ({ op, op_number: number, line }, go) =>
  op !== undefined && button("link", () => go({ op, number, line }), nameView(line ? `${op}, line ${line}` : op));

/** @param {Condition} entry @param {Evaluation} evaluation @param {Node | false} below */
export function conditionCard({ condition }, evaluation, below) {
  const truth = evaluation.conditions.get(condition);
  const [tone, word] = truth === true ? ["good", "holds"] : truth === false ? ["bad", "fails"] : ["open", "open"];
  const isPartlyBound = typeof truth === "string" && truth !== condition;
  return element(
    "div",
    truth === false ? "card error" : "card",
    element("div", "top", element("code", "", condition), element("span", `pill ${tone}`, word)),
    isPartlyBound && element("p", "", element("span", "faint", "that is, "), element("code", "", truth)),
    below && element("p", "", below),
  );
}

/** @param {string} title @param {string} note @param {Node[]} cards */
const section = (title, note, cards) =>
  cards.length ? [element("section", "", element("h2", "", title), note !== "" && element("p", "note", note), ...cards)] : [];

/** @param {Answer} answer @param {Evaluation} evaluation @param {Go} go */
export function conditionsView({ requires, assumes }, evaluation, go) {
  /** @param {Condition} entry */
  const fails = (entry) => Number(evaluation.conditions.get(entry.condition) === false);
  /** @param {Condition[]} entries */
  const cards = (entries) =>
    firstOf(
      entries.toSorted((a, b) => fails(b) - fails(a)),
      FIRST_CARDS,
      (entry) => conditionCard(entry, evaluation, opLink(entry, go)),
    );
  return [
    ...section("Requires", "The graph runs only if all of these hold. One is open until the sizes decide it.", cards(requires)),
    ...section("Assumes", "The shapes are stated only for sizes at which these hold.", cards(assumes)),
  ];
}

/** @param {Diagnostic} diagnostic @param {Node | false} below */
function diagnosticCard({ severity, code, message }, below) {
  const tone = { error: "bad", warning: "open", note: "" }[severity];
  const label = element("span", `pill ${tone}`, code);
  const parts = message.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
  return element("div", `card ${severity}`, label, element("p", "", ...parts), below);
}

/** @param {Diagnostic} diagnostic @param {Node | false} [link] */
export function diagnosticInFull(diagnostic, link = false) {
  const detail = diagnostic.detail !== undefined && element("pre", "", diagnostic.detail);
  return diagnosticCard(diagnostic, element("div", "", detail, link));
}

/** @param {Diagnostic[]} diagnostics @param {Go} go */
export function diagnosticsView(diagnostics, go) {
  const gravestFirst = diagnostics.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  /** @param {Diagnostic} entry */
  const card = (entry) =>
    diagnosticCard(entry, element("p", "faint", opLink(entry, go) || (entry.line ? `line ${entry.line}` : "")));
  return section("Diagnostics", "", firstOf(gravestFirst, FIRST_CARDS, card));
}
