// From the sizes typed to the graph at those sizes.
import { Refusal } from "./connection.js";
import { mentions } from "./symbols.js";
import { UNBOUND } from "./views.js";

/** @typedef {import("./daemon.js").Model} Model */

const EXAMPLE_SIZE = 128;

/** @param {unknown} error @returns {error is Refusal} */
const isAboutSizes = (error) => error instanceof Refusal && error.status === 400;

/**
 * The analysis assumes what the graph asserts, such as `n >= 8`, but that is open until `n` is typed.
 * @param {Evaluation} evaluation @param {Binds} binds
 */
function withoutAssumed(evaluation, binds) {
  const names = [...binds.keys()];
  const decided = [...evaluation.conditions].filter(([text]) => names.some((name) => mentions(text, name)));
  return { ...evaluation, conditions: new Map(decided) };
}

/**
 * The daemon refuses a number outside a symbol's range, or against an assumption. Such a number
 * moves from `binds` to `problems`, so that the others still count.
 * @param {Model} model @param {Binds} binds @param {Map<string, string>} problems
 * @returns {Promise<Evaluation>}
 */
export async function evaluateTyped(model, binds, problems) {
  try {
    return binds.size ? withoutAssumed(await model.evaluate(binds), binds) : UNBOUND;
  } catch (error) {
    if (!isAboutSizes(error)) throw error;
    const [, subject = "", reason = error.message] = /^bind(?: `(.*?)`)?: (.*)/s.exec(error.message) ?? [];
    const blamed = [...binds.keys()].filter((name) => mentions(subject || reason, name));
    if (blamed.length === 0) throw error;
    for (const name of blamed) {
      binds.delete(name);
      problems.set(name, reason);
    }
    return evaluateTyped(model, binds, problems);
  }
}

/**
 * A batch of 1, and up to EXAMPLE_SIZE for the rest. A symbol that the file declares as a formula,
 * such as a mask's `past + seq`, gets no range, and so follows the others.
 * @param {Answer} answer @returns {Binds}
 */
function exampleRanges({ inputs, symbols }) {
  const batch = inputs.find(({ shape }) => (shape?.length ?? 0) > 1)?.shape?.[0];
  const free = symbols.filter(({ origin, declared }) => origin === "input" && declared === undefined);
  return new Map(
    free.map(({ name, accepts, min }) => {
      const least = Number(accepts?.min ?? min);
      return [name, `0..${Math.max(least, name === batch ? 1 : EXAMPLE_SIZE)}`];
    }),
  );
}

/**
 * The cost needs a number for every symbol, so those not typed get sizes that the graph accepts.
 * @param {Model} model @param {Answer} answer @param {Binds} typed
 * @returns {Promise<Sample | undefined>} nothing if no such sizes are found
 */
export async function sampleCost(model, answer, typed) {
  const names = answer.symbols.filter(({ origin }) => origin === "input").map(({ name }) => name);
  const fixed = new Map([...typed].filter(([name]) => names.includes(name)));
  for (const ranges of [new Map([...exampleRanges(answer), ...fixed]), fixed]) {
    try {
      const sizes = fixed.size === names.length ? fixed : await model.greatestSizes(ranges);
      return { sizes, typed: fixed, evaluation: await model.evaluate(sizes) };
    } catch (error) {
      if (!isAboutSizes(error)) throw error;
    }
  }
  return undefined;
}
