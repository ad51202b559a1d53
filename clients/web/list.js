// A list box that holds only the rows in view, so that its length costs nothing.
import { element } from "./dom.js";

const ROW_HEIGHT = 48;
const SPARE_ROWS = 6;

/** @template Item */
export class List {
  /** @type {Item[]} */
  items = [];
  selected = -1;

  /**
   * @param {HTMLElement} box scrolls, and holds one element for the rows
   * @param {HTMLElement} search drives the list from the keyboard too
   * @param {(item: Item) => Node[]} view
   * @param {(item: Item, byKey: boolean) => void} onPick
   */
  constructor(box, search, view, onPick) {
    this.box = box;
    this.controls = [box, search];
    this.rows = /** @type {HTMLElement} */ (box.firstElementChild);
    this.view = view;
    this.onPick = onPick;
    box.addEventListener("scroll", () => this.draw(), { passive: true });
    new ResizeObserver(() => this.draw()).observe(box);
    for (const control of this.controls) {
      control.addEventListener("keydown", (event) => this.#onKey(event));
    }
  }

  /** @param {Item[]} items */
  show(items) {
    this.selected = items.indexOf(this.items[this.selected]);
    this.items = items;
    this.rows.style.height = `${items.length * ROW_HEIGHT}px`;
    this.box.scrollTop = 0;
    this.draw();
  }

  /** Marks a row, or none with -1, and brings it into view. @param {number} index */
  select(index) {
    const top = index * ROW_HEIGHT;
    const least = top + ROW_HEIGHT - this.box.clientHeight;
    this.selected = index;
    if (index >= 0) this.box.scrollTop = Math.min(top, Math.max(least, this.box.scrollTop));
    this.draw();
  }

  draw() {
    const first = Math.max(0, Math.floor(this.box.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const count = Math.ceil(this.box.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
    const shown = this.items.slice(first, first + count);
    this.rows.replaceChildren(...shown.map((item, offset) => this.#row(item, first + offset)));
    const isDrawn = first <= this.selected && this.selected < first + shown.length;
    for (const control of this.controls) {
      control.setAttribute("aria-activedescendant", isDrawn ? `row-${this.selected}` : "");
    }
  }

  /** @param {Item} item @param {number} index */
  #row(item, index) {
    const row = element("div", "row", ...this.view(item));
    row.id = `row-${index}`;
    row.style.top = `${index * ROW_HEIGHT}px`;
    row.setAttribute("role", "option");
    row.ariaSelected = String(index === this.selected);
    row.ariaPosInSet = String(index + 1);
    row.ariaSetSize = String(this.items.length);
    row.addEventListener("click", () => this.#pick(index, false));
    return row;
  }

  /** @param {number} index @param {boolean} byKey */
  #pick(index, byKey) {
    this.select(index);
    this.onPick(this.items[index], byKey);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const page = Math.floor(this.box.clientHeight / ROW_HEIGHT);
    const ends = event.target === this.box ? { Home: -Infinity, End: Infinity } : {};
    /** @type {Record<string, number | undefined>} */
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Enter: 0, ...ends };
    const step = steps[event.key];
    if (step === undefined || this.items.length === 0) return;
    event.preventDefault();
    this.#pick(Math.max(0, Math.min(this.items.length - 1, this.selected + step)), step !== 0);
  }
}
