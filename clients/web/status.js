// The bar under the header: what is under way, and what went wrong.
import { byId } from "./dom.js";

/** @type {Map<object, { words: string, fraction?: number }>} */
const tasks = new Map();

function showNewestTask() {
  const task = [...tasks.values()].at(-1);
  const bar = /** @type {HTMLProgressElement} */ (byId("progress-bar"));
  byId("progress").hidden = !task;
  if (byId("progress-words").textContent !== task?.words) byId("progress-words").textContent = task?.words ?? "";
  if (task?.fraction === undefined) bar.removeAttribute("value");
  else bar.value = task.fraction;
}

/**
 * Shows progress while `work` runs. If it sends a file, it reports how much is sent.
 * @template Result
 * @param {string} words
 * @param {(onSent: (fraction: number) => void) => Promise<Result>} work
 */
export async function withProgress(words, work) {
  const key = {};
  /** @param {number} fraction */
  const onSent = (fraction) => {
    tasks.set(key, fraction < 1 ? { words: "Sending the file", fraction } : { words });
    showNewestTask();
  };
  onSent(1);
  try {
    return await work(onSent);
  } finally {
    tasks.delete(key);
    showNewestTask();
  }
}

/** @param {unknown} error @param {string} about */
export function showAlert(error, about) {
  byId("alert-words").textContent = `${about}: ${error instanceof Error ? error.message : error}`;
  byId("alert").hidden = false;
}

export function clearAlert() {
  byId("alert").hidden = true;
}

byId("dismiss").addEventListener("click", clearAlert);
