// One op between its producers and its consumers. The boxes are ordinary elements, laid out by the
// browser; the edges are drawn afterwards from where they landed.
import { button, element, nameView, opTarget, shapeView, valueTarget, verdictView } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";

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
const opLines = (op) => [element("b", "", op.op), nameView(op.name)];

/** @param {Value} value */
const sourceLines = (value) => [element("b", "", value.role ?? ""), nameView(value.name)];

export class Diagram {
  /** @type {Edge[]} */
  edges = [];
  svg = document.createElementNS(SVG, "svg");
  resizing = new ResizeObserver(() => this.#drawEdges());

  /** @param {HTMLElement} frame @param {Go} go */
  constructor(frame, go) {
    this.frame = frame;
    this.go = go;
    this.svg.ariaHidden = "true";
  }

  /** @param {Subject} subject @param {Evaluation} evaluation @param {boolean} hasError */
  show({ value, op }, evaluation, hasError) {
    this.edges = [];
    const centre = op
      ? element("div", "node current", ...opLines(op), verdictView(op.speculation, evaluation))
      : element("div", "node current source", ...(value ? sourceLines(value) : []));
    centre.classList.toggle("failed", hasError);
    const inputs = (op?.inputs ?? []).filter((input) => input !== null);
    const outputs = (op?.outputs ?? [value]).filter((output) => output !== null);
    const ranks = [
      inputs.map((input) => this.#input(input, centre, evaluation)),
      [centre],
      outputs.map((output) => this.#output(output, centre, evaluation, output.name === value?.name)),
    ];
    const rows = ranks.filter((rank) => rank.length).map((rank) => element("div", "rank", ...rank));
    const drawing = element("div", "drawing", this.svg, ...rows);
    this.frame.replaceChildren(drawing);
    this.frame.scrollLeft = (drawing.offsetWidth - this.frame.clientWidth) / 2;
    this.resizing.disconnect();
    this.resizing.observe(drawing);
  }

  /** @param {Value} value @param {Evaluation} evaluation @param {boolean} isNamed */
  #wire(value, evaluation, isNamed) {
    const known = value.known && element("span", "tail shape", element("bdi", "", `= ${value.known}`));
    const label = [isNamed && nameView(value.name), shapeView(value, evaluation), known];
    return button("wire", () => this.go(valueTarget(value)), ...label);
  }

  /** @param {Value} value @param {HTMLElement} centre @param {Evaluation} evaluation */
  #input(value, centre, evaluation) {
    const { producer } = value;
    const open = () => this.go(valueTarget(value));
    const node = producer
      ? button("node", open, ...opLines(producer))
      : button("node source", open, ...sourceLines(value));
    const wire = this.#wire(value, evaluation, producer !== undefined && producer.name !== value.name);
    wire.tabIndex = -1; // the box above it leads to the same place
    this.edges.push({ from: node, to: wire, hasArrow: false }, { from: wire, to: centre, hasArrow: true });
    return element("div", "strand", node, wire);
  }

  /**
   * @param {Value} value
   * @param {HTMLElement} centre
   * @param {Evaluation} evaluation
   * @param {boolean} isChosen
   */
  #output(value, centre, evaluation, isChosen) {
    const wire = this.#wire(value, evaluation, true);
    wire.classList.toggle("chosen", isChosen);
    this.edges.push({ from: centre, to: wire, hasArrow: false });
    const users = (value.users ?? []).map((user) => {
      const target = user.result ? valueTarget(user.result) : opTarget(user);
      const node = button("node", () => this.go(target), ...opLines(user));
      this.edges.push({ from: wire, to: node, hasArrow: true });
      return node;
    });
    const unlisted = (value.user_count ?? 0) - users.length;
    const rest = unlisted > 0 && element("span", "faint", `and ${unlisted} more`);
    return element("div", "strand", wire, users.length > 0 && element("div", "rank", ...users, rest));
  }

  #drawEdges() {
    const frame = this.svg.getBoundingClientRect();
    const path = document.createElementNS(SVG, "path");
    path.setAttribute("d", this.edges.map((edge) => pathOf(edge, frame)).join(""));
    this.svg.replaceChildren(path);
  }
}
