// One op between its producers and its consumers. The boxes are ordinary elements, laid out by the
// browser; the edges are drawn afterwards from where they landed. Neighbours that do not fit the
// width are listed below the drawing.
import { button, counted, element, firstOf, svgElement } from "./dom.js";
import { belongsTo } from "./graph.js";
import { keyOf, nameView, opTarget, SAFE_MEANS, shapeView, valueTarget, verdictView } from "./views.js";

const LEAST_BOX_WIDTH = 150;
const FIRST_LISTED = 4;

/** @typedef {{ from: HTMLElement, to: HTMLElement, hasArrow: boolean }} Edge */

/** @param {Edge} edge @param {DOMRect} frame */
function pathOf({ from, to, hasArrow }, frame) {
  const [start, end] = [from.getBoundingClientRect(), to.getBoundingClientRect()];
  const [x1, y1] = [start.left + start.width / 2 - frame.left, start.bottom - frame.top];
  const [middle, y2] = [end.left + end.width / 2 - frame.left, end.top - frame.top - 1];
  // Edges into one box arrive side by side.
  const x2 = middle + Math.max(-0.35 * end.width, Math.min(0.35 * end.width, (x1 - middle) / 6));
  const bend = (y1 + y2 - 6) / 2;
  const arrow = hasArrow ? "m-4 -6l4 6l4 -6" : "";
  return `M${x1} ${y1}C${x1} ${bend} ${x2} ${bend} ${x2} ${y2 - 6}V${y2}${arrow}`;
}

/** @param {OpPlace} op */
const opLines = (op) => [element("b", "", nameView(op.op)), op.name !== op.op && nameView(op.name)];

/** @param {OpPlace} user */
const userTarget = (user) => (user.result ? valueTarget(user.result) : opTarget(user));

/** @param {(Value | null)[]} values */
const present = (values) => values.filter((value) => value !== null);

export class Diagram {
  /** @type {Edge[]} */
  edges = [];
  svg = svgElement("svg", { "aria-hidden": "true" });
  /** @type {{ graph: Graph, subject: Subject, evaluation: Evaluation } | undefined} */
  shown;
  /** How many boxes fit side by side. */
  room = 0;

  /** @param {HTMLElement} frame @param {Go} go */
  constructor(frame, go) {
    this.frame = frame;
    this.go = go;
    // Drawing changes the frame's height, which an observer's own callback may not do.
    const onResize = () => (this.#measureRoom() === this.room ? this.#drawEdges() : this.#draw());
    new ResizeObserver(() => requestAnimationFrame(onResize)).observe(frame);
  }

  /** @param {Graph} graph @param {Subject} subject @param {Evaluation} evaluation */
  show(graph, subject, evaluation) {
    this.shown = { graph, subject, evaluation };
    this.#draw();
  }

  #measureRoom() {
    return Math.max(2, Math.floor(this.frame.clientWidth / LEAST_BOX_WIDTH));
  }

  #draw() {
    if (!this.shown) return;
    const { graph, subject, evaluation } = this.shown;
    const { value, op } = subject;
    this.edges = [];
    this.room = this.#measureRoom();
    const centre = op
      ? element("div", "node current", ...opLines(op), verdictView(op.speculation, evaluation))
      : element("div", "node current source", ...(value ? this.#sourceLines(value) : []));
    const hasError = graph.answer.diagnostics.some((entry) => op && entry.severity === "error" && belongsTo(entry, op));
    centre.classList.toggle("failed", hasError);

    const [inputs, outputs] = [present(op?.inputs ?? []), present(op?.outputs ?? [value])];
    const chosen = outputs.find((output) => output.name === value?.name);
    const start = Math.max(0, (chosen ? outputs.indexOf(chosen) : 0) + 1 - this.room);
    const drawn = outputs.slice(start, start + this.room);
    const usersEach = Math.floor(this.room / drawn.length);
    const ranks = [
      inputs.slice(0, this.room).map((input) => this.#input(input, centre)),
      [centre],
      drawn.map((output) => this.#output(output, centre, usersEach, output === chosen)),
    ];
    const rows = ranks.filter((rank) => rank.length).map((rank) => element("div", "rank", ...rank));
    /** @param {Value} each */
    const valueRow = (each) => this.#listedRow(valueTarget(each), each.name, shapeView(each, evaluation));
    /** @param {OpPlace} user */
    const userRow = (user) => this.#listedRow(userTarget(user), user.name, element("span", "faint", user.op));
    this.frame.replaceChildren(
      element("div", "drawing", this.svg, ...rows),
      ...(op ? [element("p", "note", SAFE_MEANS)] : []),
      ...listed("further operand", inputs.slice(this.room), valueRow),
      ...listed("further result", outputs.filter((output) => !drawn.includes(output)), valueRow),
      ...listed("further consumer", chosen?.users?.slice(usersEach) ?? [], userRow),
    );
    this.#drawEdges();
  }

  /** @param {Target} target @param {string} name @param {Node} detail */
  #listedRow(target, name, detail) {
    return element("div", "port", button("link", () => this.go(target), nameView(name)), detail);
  }

  /** What the daemon calls an input may be that of a function or a region. @param {Value} value */
  #sourceLines(value) {
    const isArgument = value.role === "input" && !this.shown?.graph.roles.get(keyOf(value))?.includes("input");
    return [element("b", "", isArgument ? "argument" : (value.role ?? "")), nameView(value.name)];
  }

  /** @param {Value} value @param {boolean} isNamed */
  #wire(value, isNamed) {
    const known = value.known && element("span", "known shape", `= ${value.known}`);
    const label = [isNamed && nameView(value.name), shapeView(value, this.shown?.evaluation), known];
    return button("wire", () => this.go(valueTarget(value)), ...label);
  }

  /** @param {Value} value @param {HTMLElement} centre */
  #input(value, centre) {
    const { producer } = value;
    const open = () => this.go(valueTarget(value));
    const node = producer
      ? button("node", open, ...opLines(producer))
      : button("node source", open, ...this.#sourceLines(value));
    const wire = this.#wire(value, producer !== undefined && producer.name !== value.name);
    wire.tabIndex = -1; // the box above it leads to the same place
    this.edges.push({ from: node, to: wire, hasArrow: false }, { from: wire, to: centre, hasArrow: true });
    return element("div", "strand", node, wire);
  }

  /** @param {Value} value @param {HTMLElement} centre @param {number} mostUsers @param {boolean} isChosen */
  #output(value, centre, mostUsers, isChosen) {
    const wire = this.#wire(value, true);
    wire.classList.toggle("chosen", isChosen);
    if (this.shown?.graph.roles.get(keyOf(value))?.includes("output")) wire.append(element("span", "pill role", "output"));
    this.edges.push({ from: centre, to: wire, hasArrow: false });
    const users = (value.users ?? []).slice(0, mostUsers).map((user) => {
      const node = button("node", () => this.go(userTarget(user)), ...opLines(user));
      this.edges.push({ from: wire, to: node, hasArrow: true });
      return node;
    });
    const undrawn = (value.user_count ?? 0) - users.length;
    const rest = undrawn > 0 && element("span", "faint", `and ${undrawn} more`);
    return element("div", "strand", wire, users.length > 0 && element("div", "rank", ...users), rest);
  }

  #drawEdges() {
    const frame = this.svg.getBoundingClientRect();
    this.svg.replaceChildren(svgElement("path", { d: this.edges.map((edge) => pathOf(edge, frame)).join("") }));
  }
}

/** @template Item @param {string} noun @param {Item[]} items @param {(item: Item) => HTMLElement} view */
function listed(noun, items, view) {
  if (items.length === 0) return [];
  return [element("h3", "", counted(items.length, noun)), element("div", "ports", ...firstOf(items, FIRST_LISTED, view))];
}
