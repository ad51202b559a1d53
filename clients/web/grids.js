// How a kernel's value is spread over threads, drawn as a grid of its elements.
import { counted, element } from "./dom.js";

const MOST_ROWS = 32;
const MOST_COLUMNS = 32;
const COLOURS = 8; // as style.css has
const LEVELS = /** @type {const} */ (["lane", "warp", "block", "register"]);

/** @param {number} count */
const upTo = (count) => [...Array(count).keys()];

/** @param {string} label @param {number} rows @param {number} columns @param {(row: number, column: number) => Node} cell */
function gridView(label, rows, columns, cell) {
  const grid = element("div", "grid", ...upTo(rows).flatMap((row) => upTo(columns).map((column) => cell(row, column))));
  grid.style.setProperty("--columns", String(columns));
  Object.assign(grid, { role: "img", ariaLabel: label });
  return grid;
}

/**
 * A layout maps the bits of a thread's indices linearly, by XOR, to the bits of a coordinate. This
 * inverts it by Gaussian elimination. Of the threads that hold an element, it finds one.
 * @param {Layout} layout
 */
function invert(layout) {
  /** @param {number[]} coordinate */
  const pack = (coordinate) => coordinate.reduce((bits, part) => (bits << 32n) | BigInt(part), 0n);
  /** Each has a leading bit that the later ones lack. @type {{ bits: bigint, indices: number[] }[]} */
  const pivots = [];
  /** @param {bigint} bits @param {number[]} indices */
  const reduce = (bits, indices) => {
    for (const pivot of pivots) {
      if ((bits ^ pivot.bits) > bits) continue;
      bits ^= pivot.bits;
      indices = indices.map((index, level) => index ^ pivot.indices[level]);
    }
    return { bits, indices };
  };
  let copies = 1;
  for (const level of LEVELS) {
    for (const [bit, basis] of layout[level].entries()) {
      const rest = reduce(pack(basis), LEVELS.map((each) => (each === level ? 2 ** bit : 0)));
      if (rest.bits) pivots.push(rest);
      else if (level !== "register") copies *= 2;
    }
  }
  /** In the order of LEVELS. @param {number[]} coordinate */
  const holderOf = (coordinate) => {
    const { bits, indices } = reduce(pack(coordinate), [0, 0, 0, 0]);
    return bits ? undefined : indices;
  };
  return { holderOf, copies };
}

/** @param {Layout} layout @param {number[]} shape */
export function layoutView(layout, shape) {
  const { holderOf, copies } = invert(layout);
  const [height, width] = [1, 1, ...shape].slice(-2);
  const [rows, columns] = [Math.min(height, MOST_ROWS), Math.min(width, MOST_COLUMNS)];
  /** @param {number} row @param {number} column */
  const cell = (row, column) => {
    const coordinate = shape.map((_, axis) => [column, row][shape.length - 1 - axis] ?? 0);
    const holder = holderOf(coordinate);
    if (!holder) return element("span", "");
    const [lane, warp, block, register] = holder;
    const view = element("span", `colour-${warp % COLOURS}${lane === 0 ? " first" : ""}`, String(lane));
    const inBlock = layout.block.length ? `, block ${block}` : "";
    view.title = `[${coordinate.join(", ")}]: register ${register}, lane ${lane}, warp ${warp}${inBlock}`;
    return view;
  };
  const levels = [...LEVELS].filter((level) => level !== "block" || layout.block.length);
  const isWhole = rows * columns === shape.reduce((product, size) => product * size, 1);
  const notes = [
    "A number is the lane that holds the element, and a colour is its warp.",
    copies > 1 && `Each element is in ${copies} threads, of which one is shown.`,
    !isWhole && `These are the first ${rows} × ${columns} elements.`,
  ];
  const bases = levels.map((level) => {
    const vectors = layout[level].map((basis) => `(${basis.join(", ")})`).join(" ");
    return element("p", "", element("span", "faint", `${counted(2 ** layout[level].length, level)} `), element("code", "", vectors));
  });
  return [
    element("h3", "", "Layout"),
    element("p", "note", notes.filter(Boolean).join(" ")),
    gridView("The lane that holds each element", rows, columns, cell),
    ...bases,
  ];
}

/** @param {Record<string, Size>} threadShape @param {Value["index"]} index */
export function threadShapeView(threadShape, index) {
  const entries = Object.entries(threadShape);
  const [height, width] = [1, 1, ...entries.map(([, size]) => size)].slice(-2);
  const words = `One thread holds ${entries.map(([name, size]) => `${size} along ${name}`).join(" × ") || "one element"}.`;
  const grid =
    typeof height === "number" && typeof width === "number"
      ? [gridView(words, Math.min(height, MOST_ROWS), Math.min(width, MOST_COLUMNS), () => element("span", "colour-0 first"))]
      : [];
  const starts = Object.entries(index ?? {}).map(([name, { offset, stride }]) =>
    element("p", "", element("span", "faint", `${name} from `), element("code", "", String(offset)), element("span", "faint", `, stride ${stride}`)),
  );
  return [element("h3", "", "Thread shape"), element("p", "note", words), ...grid, ...starts];
}
