// Takes the place of clients/web/host.js in a webview, which has no network: the extension sends
// each request. It also reads and saves models itself, so their bytes never pass through here.

const editor = acquireVsCodeApi();
const pending = new Map();
let nextId = 0;

export const givenFile = new File([], document.documentElement.dataset.file);

addEventListener("message", ({ data: { id, sent, reply } }) => {
  const request = pending.get(id);
  if (!request) return;
  if (sent !== undefined) return request.onSent?.(sent);
  pending.delete(id);
  if (reply) request.resolve(reply);
  else request.reject(new Error("no reply came"));
});

export function exchange({ file, onSent, ...request }) {
  return new Promise((resolve, reject) => {
    pending.set(nextId, { resolve, reject, onSent });
    editor.postMessage({ ...request, id: nextId++, sendsFile: file !== undefined });
  });
}

export function sendAndForget(request) {
  exchange(request).catch(() => {});
}
