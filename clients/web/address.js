// Where the user is, kept in the address so that Back, reload and links work:
// `#example=attention.json&name=keys`, or `#file=model.onnx&op=Add_3`.

/** @returns {Address} */
export function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [example, file, name, op, scope] = ["example", "file", "name", "op", "scope"].map((key) => given.get(key) ?? undefined);
  const [line, number] = ["line", "number"].map((key) => Number(given.get(key)) || undefined);
  return { example, file, target: (name ?? op) === undefined ? undefined : { name, op, number, line, scope } };
}

/** Steps through the list by key make one entry together. @param {Address} address @param {boolean} isStep */
export function writeAddress({ target, ...source }, isStep = false) {
  const given = Object.entries({ ...source, ...target }).filter(([, value]) => value !== undefined);
  const url = new URL(location.href);
  url.hash = String(new URLSearchParams(given.map(([key, value]) => [key, String(value)])));
  if (url.href === location.href) return;
  if (isStep && history.state?.isStep) history.replaceState(history.state, "", url);
  else history.pushState({ isStep, followsOwnEntry: true }, "", url);
}

/** Whether Back stays on the page. */
export const canGoBack = () => history.state?.followsOwnEntry === true;
