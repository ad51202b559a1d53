// A field for each symbol, with the sizes that it accepts, and a word beside it if its text will not do.
import { byId, element, firstOf } from "./dom.js";

const FIRST_FIELDS = 12;
const MOST_DIGITS = 15; // so that a double holds it exactly

/** @param {SizeSymbol} symbol */
function rangeText({ origin, min, max, accepts, declared }) {
  const range = accepts?.text ?? (max === undefined ? `at least ${min}` : `${min} to ${max}`);
  if (origin === "data") return `${range}; only a run decides it`;
  return declared === undefined ? range : `${range}; declared as ${declared}`;
}

/** @param {SizeSymbol} symbol @param {number} index */
function fieldView(symbol, index) {
  const input = element("input", "");
  Object.assign(input, { name: symbol.name, id: `size-${index}`, inputMode: "numeric", autocomplete: "off" });
  const label = element("label", "", element("code", "formula", symbol.name));
  label.htmlFor = input.id;
  const [range, error] = [element("span", "range", rangeText(symbol)), element("span", "field-error")];
  [range.id, error.id, error.role] = [`range-${index}`, `error-${index}`, "status"];
  input.setAttribute("aria-describedby", `${range.id} ${error.id}`);
  return element("div", "symbol", element("div", "", label, range), input, error);
}

/** @param {SizeSymbol[]} symbols */
export function showFields(symbols) {
  /** Those that follow from others, or from data, come last. @param {SizeSymbol} symbol */
  const rank = ({ origin, declared }) => (origin === "data" ? 2 : declared === undefined ? 0 : 1);
  const sorted = symbols.toSorted((a, b) => rank(a) - rank(b));
  const fields = firstOf([...sorted.entries()], FIRST_FIELDS, ([index, symbol]) => fieldView(symbol, index));
  const note = symbols.length ? "Type sizes to see the graph at them." : "No size depends on a symbol.";
  byId("symbols").replaceChildren(element("p", "note", note), ...fields);
}

const allFields = () => [...byId("symbols").querySelectorAll("input")];

/** The whole numbers typed, and a word for each field that holds something else. */
export function readFields() {
  /** @type {{ binds: Binds, problems: Map<string, string> }} */
  const { binds, problems } = { binds: new Map(), problems: new Map() };
  for (const { name, value } of allFields()) {
    const text = value.trim();
    if (!/^\d*$/.test(text)) problems.set(name, "type a whole number, such as 128");
    else if (text.length > MOST_DIGITS) problems.set(name, "too large");
    else if (text) binds.set(name, String(Number(text)));
  }
  return { binds, problems };
}

/** @param {string} text @param {string} name */
export const mentions = (text, name) => text.split(/[^\p{L}\p{N}_]+/u).includes(name);

/** @param {Map<string, string>} problems @param {Condition[]} violated */
export function markFields(problems, violated) {
  for (const field of allFields()) {
    const failed = field.value.trim() ? violated.find((entry) => mentions(entry.condition, field.name)) : undefined;
    const word = problems.get(field.name) ?? (failed ? `fails ${failed.condition}` : "");
    field.ariaInvalid = String(word !== "");
    /** @type {Element} */ (field.nextElementSibling).textContent = word;
  }
}
