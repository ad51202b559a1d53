// A file as a document in the daemon. If the daemon has lost it, it is sent again.
import { Refusal, send, sendLast } from "./connection.js";

const MLIR = "text/x-mlir";

/** By file ending: its media type, further analyses, and the ending of what `simplify` writes. */
const FORMATS = new Map([
  ["onnx", { type: "application/x-onnx" }],
  ["json", { type: "application/json" }],
  ["mlir", { type: MLIR }],
  ["ttir", { type: MLIR }],
  ["ttgir", { type: MLIR, analyses: ",layouts" }],
  ["mlirbc", { type: "application/x-mlir-bytecode", writtenAs: "mlir" }],
  ["exported", { type: "application/x-jax-exported", writtenAs: "mlir" }],
]);

export const ENDINGS = [...FORMATS.keys()].map((ending) => `.${ending}`);

/** @param {[string, unknown][]} parameters */
const queryOf = (parameters) =>
  parameters
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`)
    .join("&");

/** @param {string} parameter @param {Binds} binds @returns {[string, string][]} */
const assignments = (parameter, binds) => [...binds].map(([name, value]) => [parameter, `${name}=${value}`]);

export class Model {
  /** @type {Promise<unknown> | undefined} */
  #reopening;

  /** @param {File} file */
  constructor(file) {
    const ending = file.name.split(".").pop() ?? "";
    const format = FORMATS.get(ending.toLowerCase());
    if (!format) throw new Error(`its name must end in ${ENDINGS.slice(0, -1).join(", ")} or ${ENDINGS.at(-1)}`);
    this.file = file;
    this.stem = file.name.slice(0, -ending.length - 1);
    this.format = { analyses: "", writtenAs: ending, ...format };
    this.upload = { file, headers: { "Content-Type": format.type } };
    this.url = `v1/documents/page-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
  }

  /** @param {(fraction: number) => void} [onSent] */
  open(onSent) {
    const url = `${this.url}?with=sizes,cost,liveness,edges${this.format.analyses}`;
    return send({ method: "PUT", url, ...this.upload, onSent });
  }

  close() {
    sendLast({ method: "DELETE", url: this.url });
  }

  /** @param {string} path @param {[string, unknown][]} parameters */
  async #get(path, parameters) {
    const request = { method: "GET", url: `${this.url}${path}?${queryOf(parameters)}` };
    const text = await send(request).catch(async (error) => {
      if (!(error instanceof Refusal && error.status === 404)) throw error;
      await (this.#reopening ??= this.open().finally(() => (this.#reopening = undefined)));
      return send(request);
    });
    return JSON.parse(text);
  }

  /** @returns {Promise<Answer>} */
  answer() {
    return this.#get("", []);
  }

  /** @param {Target} target @returns {Promise<Subject>} */
  query(target) {
    return this.#get("/query", Object.entries(target.number ? { number: target.number } : target));
  }

  /** @param {Target} target @returns {Promise<Explanation>} */
  explain(target) {
    return this.#get("/explain", Object.entries(target));
  }

  /** @param {Binds} binds @returns {Promise<Evaluation>} */
  async evaluate(binds) {
    const { sizes, conditions, ...rest } = await this.#get("/evaluate", assignments("bind", binds));
    return { ...rest, sizes: new Map(Object.entries(sizes)), conditions: new Map(Object.entries(conditions)) };
  }

  /** The greatest accepted sizes in these ranges. @param {Binds} ranges @returns {Promise<Binds>} */
  async greatestSizes(ranges) {
    /** @type {{ symbols: { name: string, max: number }[] }} */
    const { symbols } = await this.#get("/sizes", assignments("range", ranges));
    return new Map(symbols.map(({ name, max }) => [name, String(max)]));
  }

  /**
   * The document has no weights, so the file itself is sent.
   * @param {Binds} binds @param {(fraction: number) => void} onSent
   */
  saveSimplified(binds, onSent) {
    const saveAs = `${this.stem}.${binds.size ? "fixed" : "simplified"}.${this.format.writtenAs}`;
    const url = `v1/simplify?${queryOf(assignments("bind", binds))}`;
    return send({ method: "POST", url, ...this.upload, saveAs, onSent });
  }
}
