// A file as a document in the daemon. If the daemon has evicted it, it is sent again.
import { byId, inputById } from "./dom.js";

const MEDIA_TYPES = new Map([
  ["json", "application/json"],
  ["onnx", "application/x-onnx"],
  ["mlir", "text/x-mlir"],
  ["ttgir", "text/x-mlir"],
]);

let token = "";

/** @returns {Promise<boolean>} whether one was given */
function askForToken() {
  const dialog = /** @type {HTMLDialogElement} */ (byId("token-dialog"));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    const onClose = () => {
      token = inputById("token").value.trim();
      resolve(dialog.returnValue === "send");
    };
    dialog.addEventListener("close", onClose, { once: true });
  });
}

/** @param {string} url @param {RequestInit} [options] @returns {Promise<Response>} */
async function send(url, options = {}) {
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(url, { ...options, headers }).catch(() => {
    throw new Error("The daemon does not answer.");
  });
  return response.status === 401 && (await askForToken()) ? send(url, options) : response;
}

/** @param {Response} response */
async function read(response) {
  const body = await response.json();
  if (!response.ok) throw new Error(body.detail);
  return body;
}

export class Model {
  /** @param {File} file */
  constructor(file) {
    this.file = file;
    this.url = `v1/documents/page-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
  }

  async open() {
    const extension = this.file.name.split(".").pop()?.toLowerCase() ?? "";
    const mediaType = MEDIA_TYPES.get(extension);
    if (!mediaType) throw new Error("its name must end in .onnx, .json, .mlir or .ttgir");
    const url = extension === "ttgir" ? `${this.url}?with=layouts` : this.url;
    const headers = { "Content-Type": mediaType };
    await read(await send(url, { method: "PUT", headers, body: this.file }));
  }

  close() {
    send(this.url, { method: "DELETE", keepalive: true }).catch(() => {});
  }

  /** @param {string} path @param {[string, unknown][]} parameters */
  async #get(path, parameters) {
    const given = parameters.filter(([, value]) => value !== undefined);
    const url = `${this.url}${path}?${new URLSearchParams(given.map(([k, v]) => [k, String(v)]))}`;
    const response = await send(url);
    if (response.status !== 404) return read(response);
    await this.open();
    return read(await send(url));
  }

  /** @returns {Promise<Answer>} */
  answer() {
    return this.#get("", []);
  }

  /** @param {Target} target @returns {Promise<Subject>} */
  query(target) {
    return this.#get("/query", Object.entries(target));
  }

  /** @param {Target} target @returns {Promise<Explanation>} */
  explain(target) {
    return this.#get("/explain", Object.entries(target));
  }

  /** @param {string[]} binds @returns {Promise<Evaluation>} */
  async evaluate(binds) {
    const { sizes, conditions } = await this.#get("/evaluate", binds.map((bind) => ["bind", bind]));
    return { sizes: new Map(Object.entries(sizes)), conditions: new Map(Object.entries(conditions)) };
  }
}
