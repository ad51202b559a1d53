// The lists of values and ops, and the search over what their rows show.
import { byId, element, inputById } from "./dom.js";
import { belongsTo } from "./graph.js";
import { List } from "./list.js";
import { keyOf, nameView, opTarget, shapeText, shapeView, UNBOUND, valueTarget, verdictOf, verdictView } from "./views.js";

/** @param {Value | Op} entry @returns {entry is Op} */
const isOp = (entry) => "speculation" in entry;

export class Search {
  /** @type {Graph | undefined} */
  graph;
  evaluation = UNBOUND;
  showsOps = false;
  /** @type {Subject | undefined} */
  subject;
  /** Each row's words, made when a search first needs them. @type {Map<Value | Op, string>} */
  texts = new Map();

  /** @param {(target: Target, byKey: boolean) => void} onPick */
  constructor(onPick) {
    /** @type {List<Value | Op>} */
    this.list = new List(
      byId("list"),
      byId("search"),
      (entry) => this.#rowView(entry),
      (entry, byKey) => onPick(isOp(entry) ? opTarget(entry) : valueTarget(entry), byKey),
    );
    byId("search").addEventListener("input", () => this.#filter(true));
    for (const id of ["show-values", "show-ops"]) {
      byId(id).addEventListener("click", () => {
        this.showsOps = id === "show-ops";
        this.#filter(false);
        this.select(this.subject);
      });
    }
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      inputById("search").focus();
      inputById("search").select();
    });
  }

  /** @param {Graph} graph */
  show(graph) {
    this.graph = graph;
    this.evaluation = UNBOUND;
    this.texts.clear();
    inputById("search").value = "";
    this.#filter(true);
  }

  /** @param {Evaluation} evaluation */
  evaluate(evaluation) {
    this.evaluation = evaluation;
    this.texts.clear();
    if (inputById("search").value) this.#filter(true);
    else this.list.draw();
  }

  /** @param {Subject | undefined} subject */
  select(subject) {
    this.subject = subject;
    const place = this.showsOps ? subject?.op : subject?.value;
    /** @param {Value | Op} entry */
    const isIt = (entry) =>
      entry.name === place?.name && (isOp(entry) ? entry.number === subject?.op?.number : keyOf(entry) === keyOf(place));
    this.list.select(this.list.items.findIndex(isIt));
  }

  /** The words for a requirement of this op that fails, unless its verdict has them. @param {Op} op */
  #failureOf(op) {
    const failed = this.graph?.answer.requires.find(
      (entry) => belongsTo(entry, op) && this.evaluation.conditions.get(entry.condition) === false,
    );
    return failed && op.speculation.verdict !== "when" ? `${failed.condition} fails` : "";
  }

  /** @param {Value | Op} entry */
  #rowView(entry) {
    if (isOp(entry)) {
      const failure = this.#failureOf(entry);
      const verdict = verdictView(entry.speculation, this.evaluation);
      return [
        element("span", "line", nameView(entry.name), entry.name !== entry.op && element("span", "kind", entry.op)),
        element("span", "", failure !== "" && element("span", "pill bad", failure), verdict),
      ];
    }
    const role = this.graph?.roles.get(keyOf(entry));
    const maker = this.graph?.producers.get(keyOf(entry));
    const tag = role ? element("span", "pill role", role) : maker && element("span", "kind", maker.op);
    return [element("span", "line", nameView(entry.name), tag), shapeView(entry, this.evaluation)];
  }

  /** @param {Value | Op} entry */
  #wordsOf(entry) {
    if (isOp(entry)) {
      const { speculation } = entry;
      return [entry.op, speculation.when, verdictOf(speculation, this.evaluation)[1], this.#failureOf(entry)];
    }
    const maker = this.graph?.producers.get(keyOf(entry));
    const role = this.graph?.roles.get(keyOf(entry));
    return [shapeText(entry), shapeText(entry, this.evaluation), role, maker?.name, maker?.op];
  }

  /** @param {Value | Op} entry */
  #textOf(entry) {
    const text = this.texts.get(entry) ?? [entry.name, entry.scope, ...this.#wordsOf(entry)].join(" ").toLowerCase();
    this.texts.set(entry, text);
    return text;
  }

  /** @param {boolean} maySwitch to the other list, if only that has a match */
  #filter(maySwitch) {
    const words = inputById("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    /** @param {(Value | Op)[]} entries */
    const matching = (entries) => entries.filter((entry) => words.every((word) => this.#textOf(entry).includes(word)));
    const [values, ops] = [matching(this.graph?.answer.values ?? []), matching(this.graph?.answer.ops ?? [])];
    if (maySwitch && (values.length === 0) !== (ops.length === 0)) this.showsOps = values.length === 0;
    byId("value-count").textContent = values.length.toLocaleString("en");
    byId("op-count").textContent = ops.length.toLocaleString("en");
    byId("show-values").ariaPressed = String(!this.showsOps);
    byId("show-ops").ariaPressed = String(this.showsOps);
    byId("safe-note").hidden = !this.showsOps;
    const rows = this.showsOps ? ops : values;
    byId("no-match").hidden = rows.length > 0;
    this.list.show(rows);
  }
}
