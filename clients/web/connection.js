// Requests to the daemon. One waits while the daemon is down or busy, or while the user types its token.
import { byId, inputById } from "./dom.js";
import { exchange, sendAndForget } from "./host.js";

const RETRY_MILLISECONDS = 500;

let token = "";
// All the requests that are held up share one dialog, and one wait.
/** @type {Promise<boolean> | undefined} */
let asking;
/** @type {Promise<void> | undefined} */
let waiting;

/** A proxy in between may answer with a page of its own. @param {HostReply} reply */
const problemIn = ({ text }) => (text.startsWith('{"title"') ? JSON.parse(text) : {});

export class Refusal extends Error {
  /** @param {HostReply} reply */
  constructor(reply) {
    super(problemIn(reply).detail ?? `the server answered with status ${reply.status}`);
    this.status = reply.status;
  }
}

/** @returns {Promise<boolean>} whether one was given */
function askForToken() {
  const dialog = /** @type {HTMLDialogElement} */ (byId("token-dialog"));
  byId("token-error").hidden = !token;
  inputById("token").value = dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    const onClose = () => {
      token = inputById("token").value.trim();
      resolve(dialog.returnValue === "send");
    };
    dialog.addEventListener("close", onClose, { once: true });
  });
}

const isUp = () =>
  exchange({ method: "GET", url: "readyz" }).then(
    ({ status }) => status === 200,
    () => false,
  );

async function waitForDaemon() {
  byId("offline").hidden = false;
  do await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  while (!(await isUp()));
  byId("offline").hidden = true;
}

/** @param {HostRequest} request @returns {HostRequest} */
function withToken(request) {
  // A header holds bytes, one for each character.
  const bytes = String.fromCharCode(...new TextEncoder().encode(token));
  return token ? { ...request, headers: { ...request.headers, Authorization: `Bearer ${bytes}` } } : request;
}

/** @param {HostRequest} request @returns {Promise<string>} the reply's text */
export async function send(request) {
  const tried = token;
  const reply = await exchange(withToken(request)).catch(() => undefined);
  if (!reply && !waiting && (await isUp())) {
    throw new Error(request.file ? "it could not be sent; if it has changed, open it again" : "no reply came");
  }
  // A daemon that stops leaves `busy` on each spare connection that the browser has opened.
  if (!reply || problemIn(reply).code === "busy") {
    await (waiting ??= waitForDaemon().finally(() => (waiting = undefined)));
    return send(request);
  }
  if (reply.status === 401) {
    const hasNew = token !== tried || (await (asking ??= askForToken().finally(() => (asking = undefined))));
    if (!hasNew) throw new Error("this daemon answers only with its token");
    return send(request);
  }
  if (reply.status >= 400) throw new Refusal(reply);
  return reply.text;
}

/** @param {HostRequest} request */
export const sendLast = (request) => sendAndForget(withToken(request));
