// Live memory at each op, in written order. Pointing reads it, and a click leads to the op.
import { element, svgElement } from "./dom.js";
import { opTarget } from "./views.js";

// More ops than this share columns. Each column shows its greatest, so no peak is lost.
const MOST_COLUMNS = 480;
const HEIGHT = 100;

/** @param {number} amount @param {number} base @param {string[]} units */
function inUnits(amount, base, units) {
  const power = Math.min(units.length - 1, Math.floor(Math.log(Math.max(1, amount)) / Math.log(base)));
  const scaled = amount / base ** power;
  if (amount === 1) return `1 ${units[0].slice(0, -1)}`;
  return `${scaled.toFixed(power === 0 || scaled >= 100 ? 0 : scaled >= 10 ? 1 : 2)} ${units[power]}`;
}

/** @param {number} bytes */
export const bytesText = (bytes) => inUnits(bytes, 1024, ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"]);

/** @param {number} macs */
export const macsText = (macs) => inUnits(macs, 1000, ["MACs", "kMACs", "MMACs", "GMACs", "TMACs", "PMACs"]);

/** The index of the first greatest. @param {number[]} numbers */
export const indexOfMost = (numbers) => numbers.reduce((best, number, i) => (number > numbers[best] ? i : best), 0);

/** For each column, the index of its op. @param {number[]} bytes */
function columnsOf(bytes) {
  const count = Math.min(bytes.length, MOST_COLUMNS);
  return Array.from({ length: count }, (_, column) => {
    const [start, end] = [column, column + 1].map((edge) => Math.floor((edge * bytes.length) / count));
    return start + indexOfMost(bytes.slice(start, end));
  });
}

/** @param {Op[]} ops @param {number[]} bytes for each op @param {Go} go */
export function plotView(ops, bytes, go) {
  const columns = columnsOf(bytes);
  const peak = indexOfMost(bytes);
  /** @param {number} column */
  const step = (column) => `V${HEIGHT - (HEIGHT * bytes[columns[column]]) / (bytes[peak] || 1)}h1`;
  /** @param {number} column */
  const bar = (column) => `M${column} ${HEIGHT}${step(column)}V${HEIGHT}`;

  const svg = svgElement("svg", {
    viewBox: `0 0 ${columns.length} ${HEIGHT}`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": `Live memory at each op, at most ${bytesText(bytes[peak])}`,
  });
  const cursor = svgElement("path", { class: "cursor" });
  svg.append(
    svgElement("path", { class: "area", d: `M0 ${HEIGHT}${columns.map((_, i) => step(i)).join("")}V${HEIGHT}` }),
    svgElement("path", { class: "peak", d: bar(columns.indexOf(peak)) }),
    cursor,
  );

  const hint = `${ops.length.toLocaleString("en")} top-level ops, in written order. Pick one to see it.`;
  const caption = element("figcaption", "", hint);
  /** @param {MouseEvent} event */
  const columnAt = ({ clientX }) => {
    const { left, width } = svg.getBoundingClientRect();
    return Math.max(0, Math.min(columns.length - 1, Math.floor(((clientX - left) / width) * columns.length)));
  };
  svg.addEventListener("pointermove", (event) => {
    const index = columns[columnAt(event)];
    cursor.setAttribute("d", bar(columnAt(event)));
    caption.textContent = `${bytesText(bytes[index])} at ${ops[index].op} ${ops[index].name}`;
  });
  svg.addEventListener("pointerleave", () => {
    cursor.removeAttribute("d");
    caption.textContent = hint;
  });
  svg.addEventListener("click", (event) => go(opTarget(ops[columns[columnAt(event)]])));
  const scale = [bytes[peak], bytes[peak] / 2, 0].map((mark) => element("span", "", mark ? bytesText(mark) : "0"));
  return element("figure", "plot", element("div", "scale", ...scale), svg, caption);
}
