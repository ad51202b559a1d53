// The page's state, and what changes it. The whole answer is fetched once; a picked value is one
// query, and typed numbers are one evaluation of the answer's distinct formulas.
import { Model } from "./daemon.js";
import { Diagram } from "./diagram.js";
import * as dom from "./dom.js";
import { List } from "./list.js";
import * as panels from "./panels.js";

const { byId, inputById } = dom;

/** @typedef {{ entry: Value | Op, text: string }} Row */

/** @type {Evaluation} */
const UNBOUND = { sizes: new Map(), conditions: new Map() };

/** @type {{ model: Model, answer: Answer, values: Row[], ops: Row[] } | undefined} */
let current;
/** @type {Subject | undefined} */
let subject;
let evaluation = UNBOUND;
let showsOps = false;

/** Gives each task a test of whether it is still the newest of its kind. */
function turns() {
  let newest = 0;
  return () => {
    const own = ++newest;
    return () => own === newest;
  };
}

const [openingTurn, pickingTurn, bindingTurn] = [turns(), turns(), turns()];

/** @param {string} id @param {unknown} [error] @param {string} [about] */
function showError(id, error, about = "") {
  byId(id).hidden = error === undefined;
  byId(id).textContent = error instanceof Error ? about + error.message : "";
}

// The list

/** @param {Value | Op} entry @returns {entry is Op} */
const isOp = (entry) => "speculation" in entry;

/** @param {Value | Op} entry @returns {Row} */
function rowOf(entry) {
  const rest = isOp(entry)
    ? `${entry.op} ${entry.speculation.verdict} ${entry.speculation.when ?? ""}`
    : dom.shapeText(entry);
  return { entry, text: `${entry.name} ${entry.scope ?? ""} ${rest}`.toLowerCase() };
}

/** @param {Row} row */
const rowView = ({ entry }) => [
  dom.nameView(entry.name),
  isOp(entry)
    ? dom.element("span", "faint", `${entry.op} `, dom.verdictView(entry.speculation, evaluation))
    : dom.shapeView(entry, evaluation),
];

/** @param {Row} row */
const targetOf = ({ entry }) => (isOp(entry) ? dom.opTarget(entry) : dom.valueTarget(entry));

const list = new List(byId("list"), byId("search"), rowView, (row) => pick(targetOf(row)));

function filter() {
  const words = inputById("search").value.toLowerCase().split(/\s+/);
  const all = (showsOps ? current?.ops : current?.values) ?? [];
  const rows = all.filter((row) => words.every((word) => row.text.includes(word)));
  byId("count").textContent = `${rows.length.toLocaleString("en")} of ${all.length.toLocaleString("en")}`;
  byId("show-values").ariaPressed = String(!showsOps);
  byId("show-ops").ariaPressed = String(showsOps);
  list.show(rows);
}

function selectSubject() {
  const place = showsOps ? subject?.op : subject?.value;
  /** @param {Row} row */
  const isIt = ({ entry }) =>
    entry.name === place?.name && entry.line === place.line && entry.scope === place.scope;
  list.select(list.items.findIndex(isIt));
}

// The subject

/** Follows a link, which is about to be replaced, so the focus needs a new home. @type {Go} */
function go(target) {
  byId("subject").focus({ preventScroll: true });
  pick(target).then(selectSubject);
}

const diagram = new Diagram(byId("diagram"), go);

function drawSubject() {
  byId("subject").hidden = !subject;
  if (!subject || !current) return;
  const { op } = subject;
  const own = current.answer.diagnostics.filter(
    (entry) => op && entry.op === op.name && (!op.line || !entry.line || entry.line === op.line),
  );
  byId("heading").replaceChildren(
    ...panels.headingView(subject, evaluation),
    ...own.map(panels.diagnosticInFull),
  );
  diagram.show(subject, evaluation, own.some((entry) => entry.severity === "error"));
}

/** @param {Target} target */
async function pick(target) {
  const isNewest = pickingTurn();
  if (!current) return;
  const { model } = current;
  try {
    const found = await model.query(target);
    const value = found.value ?? found.op?.outputs.find((output) => output?.name) ?? null;
    const explanation = value ? await model.explain(dom.valueTarget(value)) : { axes: [] };
    if (!isNewest()) return;
    subject = { value, op: found.op };
    showError("alert");
    drawSubject();
    byId("explanation").replaceChildren(...panels.explanationView(explanation, go));
  } catch (error) {
    if (isNewest()) showError("alert", error);
  }
}

// Numbers for the symbols

/** @param {Evaluation} next @param {unknown} [error] */
function showEvaluation(next, error) {
  if (!current) return;
  evaluation = next;
  showError("bind-error", error);
  byId("conditions").replaceChildren(...panels.conditionsView(current.answer, evaluation, go));
  list.draw();
  drawSubject();
}

async function bind() {
  const isNewest = bindingTurn();
  const inputs = [...byId("symbols").querySelectorAll("input")].filter((input) => input.value.trim());
  const binds = inputs.map((input) => `${input.name}=${input.value.trim()}`);
  try {
    const next = binds.length && current ? await current.model.evaluate(binds) : UNBOUND;
    if (isNewest()) showEvaluation(next);
  } catch (error) {
    if (isNewest()) showEvaluation(UNBOUND, error);
  }
}

// Opening

/** The first error, or else the last value with a formula. @param {Answer} answer */
function firstTarget({ diagnostics, values }) {
  const error = diagnostics.find((entry) => entry.severity === "error" && entry.op !== undefined);
  if (error) return { op: error.op, line: error.line };
  const top = values.filter((value) => !value.scope);
  const value = top.findLast(({ shape }) => shape?.some((size) => typeof size === "string")) ?? values.at(-1);
  return value && dom.valueTarget(value);
}

/** @param {Model} model @param {Answer} answer */
async function show(model, answer) {
  current?.model.close();
  current = { model, answer, values: answer.values.map(rowOf), ops: answer.ops.map(rowOf) };
  subject = undefined;
  bindingTurn();
  pickingTurn();
  showError("alert");
  document.title = `${model.file.name} · shaped`;
  byId("welcome").hidden = true;
  byId("workspace").hidden = false;
  byId("file-name").textContent = model.file.name;
  byId("summary").replaceChildren(...panels.summaryView(answer));
  byId("symbols").replaceChildren(...panels.symbolsView(answer.symbols));
  byId("diagnostics").replaceChildren(...panels.diagnosticsView(answer.diagnostics, go));
  inputById("search").value = "";
  filter();
  showEvaluation(UNBOUND);
  const target = firstTarget(answer);
  if (target) await pick(target).then(selectSubject);
}

/** @param {string} name @param {Blob | Promise<Blob>} contents */
async function open(name, contents) {
  const isNewest = openingTurn();
  document.body.ariaBusy = "true";
  try {
    const model = new Model(new File([await contents], name));
    await model.open();
    const answer = await model.answer();
    if (isNewest()) await show(model, answer);
    else model.close();
  } catch (error) {
    if (isNewest()) showError("alert", error, `${name}: `);
  }
  if (isNewest()) document.body.ariaBusy = "false";
}

/** @param {string} name */
const openExample = (name) => open(name, fetch(`examples/${name}`).then((response) => response.blob()));

/** @param {FileList | null | undefined} files */
const openFirst = (files) => files?.length && open(files[0].name, files[0]);

const examples = /** @type {HTMLSelectElement} */ (byId("examples"));
for (const { value, text } of [...examples.options].slice(1)) {
  byId("starters").append(dom.button("", () => openExample(value).then(() => byId("list").focus()), text));
}
examples.addEventListener("change", () => examples.value && openExample(examples.value));
byId("open").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", () => {
  openFirst(inputById("file").files);
  inputById("file").value = examples.value = "";
});
addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  examples.value = "";
  openFirst(event.dataTransfer?.files);
});

byId("search").addEventListener("input", filter);
byId("symbols").addEventListener("input", bind);
for (const id of ["show-values", "show-ops"]) {
  byId(id).addEventListener("click", () => {
    showsOps = id === "show-ops";
    filter();
    selectSubject();
  });
}
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  inputById("search").focus();
  inputById("search").select();
});
addEventListener("pagehide", () => current?.model.close());
