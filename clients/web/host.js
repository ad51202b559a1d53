// How the page reaches the daemon and the user's disk, in a browser. The VS Code extension puts a
// file of its own in place of this one.

/** The file that the page is there to show, if the user does not choose. @type {File | undefined} */
export const givenFile = undefined;

/** @param {Blob} contents @param {string} name */
function save(contents, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(contents);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * Rejects if no reply comes. Only XMLHttpRequest tells how far an upload is.
 * @param {HostRequest} request
 * @returns {Promise<HostReply>}
 */
export async function exchange({ method, url, headers, file, saveAs, onSent }) {
  const request = new XMLHttpRequest();
  request.open(method, url);
  request.responseType = "blob";
  for (const [name, value] of Object.entries(headers ?? {})) request.setRequestHeader(name, value);
  if (onSent) request.upload.onprogress = ({ loaded, total }) => onSent(loaded / total);
  await new Promise((resolve, reject) => {
    request.onload = resolve;
    request.onerror = request.onabort = reject;
    request.send(file);
  });
  const { status, response } = request;
  if (!saveAs || status !== 200) return { status, text: (await response?.text()) ?? "" };
  save(response, saveAs);
  return { status, text: "" };
}

/** Sends a request that outlives the page. @param {HostRequest} request */
export function sendAndForget({ method, url, headers }) {
  fetch(url, { method, headers, keepalive: true }).catch(() => {});
}
