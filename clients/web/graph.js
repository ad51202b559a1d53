// An answer, with what the page looks up in it.
import { keyOf } from "./views.js";

/** @param {Answer} answer @returns {Graph} */
export function indexAnswer(answer) {
  /** @type {Graph["roles"]} */
  const roles = new Map();
  for (const input of answer.inputs) roles.set(keyOf(input), "input");
  for (const output of answer.outputs) {
    roles.set(keyOf(output), roles.get(keyOf(output))?.includes("input") ? "input and output" : "output");
  }
  /** @type {Graph["producers"]} */
  const producers = new Map();
  for (const op of answer.ops) {
    for (const name of op.results ?? []) if (name) producers.set(keyOf({ ...op, name }), op);
  }
  return { answer, roles, producers, timeline: answer.ops.filter((op) => op.live_bytes !== undefined) };
}

/** @param {OpMention} entry @param {OpPlace} op */
export const belongsTo = (entry, op) => entry.op_number === op.number;
