// The open graph, and what changes the view of it. The whole answer is fetched once; a picked value
// is one query, and typed sizes are one evaluation of the answer's distinct formulas.
import { canGoBack, readAddress, writeAddress } from "./address.js";
import { conditionsView, diagnosticsView, summaryView } from "./conditions.js";
import { Diagram } from "./diagram.js";
import { byId, counted, turns } from "./dom.js";
import { indexAnswer } from "./graph.js";
import { costView, firstErrorView, interfaceView } from "./overview.js";
import { Search } from "./search.js";
import { evaluateTyped, sampleCost } from "./sizing.js";
import { clearAlert, showAlert, withProgress } from "./status.js";
import { explanationView, headingView, threadsView } from "./subject.js";
import { markFields, readFields, showFields } from "./symbols.js";
import { UNBOUND, valueTarget } from "./views.js";

/** @type {{ model: import("./daemon.js").Model, graph: Graph } | undefined} */
let current;
/** Nothing while the overview is shown. @type {Subject | undefined} */
let subject;
let evaluation = UNBOUND;
/** The typed sizes that the evaluation is for. @type {Binds} */
let sizes = new Map();

const [pickingTurn, sizingTurn] = [turns(), turns()];
const diagram = new Diagram(byId("diagram"), go);
const search = new Search((target, byKey) => visit(target, byKey));

// Moving about

/** @param {Target | undefined} target the overview, if there is none @param {boolean} isStep */
async function visit(target, isStep) {
  writeAddress({ ...readAddress(), target }, isStep);
  await pick(target);
  // In one column the view may be off the screen. The header stays over the top of it.
  if (!isStep) scrollBy(0, byId("view").getBoundingClientRect().top - byId("header").offsetHeight);
}

/** Follows a link, which is about to be replaced, so the focus needs a new home. @param {Target} [target] */
function go(target) {
  byId("view").focus({ preventScroll: true });
  visit(target, false);
}

/** @param {import("./daemon.js").Model} model @param {Target} target */
async function describe(model, target) {
  const found = await model.query(target);
  const value = found.value ?? found.op?.outputs.find((output) => output?.name) ?? null;
  const explanation = value ? await model.explain(valueTarget(value)) : { axes: [] };
  return { subject: { value, op: found.op }, explanation };
}

function drawSubject() {
  byId("overview").hidden = subject !== undefined;
  byId("subject").hidden = subject === undefined;
  if (!subject || !current) return;
  byId("heading").replaceChildren(...headingView(current.graph, subject, evaluation));
  diagram.show(current.graph, subject, evaluation);
}

/** @param {Target | undefined} target */
export async function pick(target) {
  const isNewest = pickingTurn();
  if (!current) return;
  const { model } = current;
  try {
    const found = target && (await withProgress("Looking it up", () => describe(model, target)));
    if (!isNewest()) return;
    subject = found?.subject;
    clearAlert();
    drawSubject();
    byId("threads").replaceChildren(...threadsView(subject?.value ?? null));
    byId("explanation").replaceChildren(...(found ? explanationView(found.explanation, go) : []));
    byId("back").hidden = !canGoBack();
    byId("view").scrollTop = 0;
    search.select(subject);
  } catch (error) {
    if (isNewest()) showAlert(error, model.file.name);
  }
}

// Sizes

/** @param {Graph} graph @param {Map<string, string>} problems */
function drawEvaluation({ answer }, problems) {
  // No run has the shapes of sizes that fail, so the formulas stay.
  if (evaluation.violated.length) evaluation = { ...evaluation, sizes: UNBOUND.sizes };
  byId("summary").replaceChildren(...summaryView(answer, evaluation, [...problems.keys()]));
  byId("conditions").replaceChildren(...conditionsView(answer, evaluation, go));
  byId("interface").replaceChildren(...interfaceView(answer, evaluation, go));
  markFields(problems, evaluation.violated);
  byId("downloads").hidden = !answer.ok;
  byId("save-fixed").hidden = byId("fixed-note").hidden = answer.symbols.length === 0;
  byId("save-fixed").toggleAttribute("disabled", sizes.size === 0 || problems.size + evaluation.violated.length > 0);
  search.evaluate(evaluation);
  drawSubject();
}

/** @param {import("./daemon.js").Model} model @param {Answer} answer */
async function costAtSizes(model, answer) {
  if (!answer.ok) return "The graph has errors, so these figures may leave much out.";
  if (evaluation.violated.length) return "The graph cannot run at these sizes.";
  return (await sampleCost(model, answer, sizes)) ?? "No sizes were found that go with those typed. Type the others too.";
}

async function applySizes() {
  const isNewest = sizingTurn();
  if (!current) return;
  const { model, graph } = current;
  const { binds, problems } = readFields();
  try {
    const next = await evaluateTyped(model, binds, problems);
    if (!isNewest()) return;
    [evaluation, sizes] = [next, binds];
    drawEvaluation(graph, problems);
    const sample = await costAtSizes(model, graph.answer);
    if (isNewest()) byId("cost").replaceChildren(...costView(graph, sample, go));
  } catch (error) {
    if (isNewest()) showAlert(error, model.file.name);
  }
}

/** @param {Binds} binds */
async function download(binds) {
  if (!current) return;
  const { model } = current;
  clearAlert();
  try {
    await withProgress("Simplifying", (onSent) => model.saveSimplified(binds, onSent));
  } catch (error) {
    showAlert(error, model.file.name);
  }
}

// Opening and closing

export function closeModel() {
  current?.model.close();
}

/** @param {import("./daemon.js").Model} model @param {Answer} answer @param {Target | undefined} target */
export async function showModel(model, answer, target) {
  closeModel();
  current = { model, graph: indexAnswer(answer) };
  [subject, evaluation, sizes] = [undefined, UNBOUND, new Map()];
  byId("counts").textContent = `${counted(answer.ops.length, "op")}, ${counted(answer.values.length, "value")}`;
  byId("first-error").replaceChildren(...firstErrorView(answer, go));
  byId("diagnostics").replaceChildren(...diagnosticsView(answer.diagnostics, go));
  byId("cost").replaceChildren();
  showFields(answer.symbols);
  search.show(current.graph);
  await Promise.all([applySizes(), pick(target)]);
}

byId("symbols").addEventListener("input", () => {
  clearAlert();
  withProgress("Working out the sizes", applySizes);
});
byId("back").addEventListener("click", () => history.back());
byId("to-overview").addEventListener("click", () => go());
byId("save-simplified").addEventListener("click", () => download(new Map()));
byId("save-fixed").addEventListener("click", () => download(sizes));
