// Which file is open: one that is picked or dropped, an example, or the one that the address names.
import { readAddress, writeAddress } from "./address.js";
import { send } from "./connection.js";
import { ENDINGS, Model } from "./daemon.js";
import { button, byId, inputById, turns } from "./dom.js";
import { givenFile } from "./host.js";
import { showAlert, withProgress } from "./status.js";
import { closeModel, pick, showModel } from "./workspace.js";

const examples = /** @type {HTMLSelectElement} */ (byId("examples"));
const exampleOptions = [...examples.options].slice(1);
const openingTurn = turns();

/** The user's files by name, for Back. A File is only a handle. @type {Map<string, File>} */
const files = new Map(givenFile && [[givenFile.name, givenFile]]);
/** Where the graph in the workspace came from. @type {Address} */
let shown = {};

/** @param {Address} address of a graph, or else the welcome is shown */
function showFrame({ example, file }) {
  const name = example ?? file;
  document.title = name ? `${name} · shaped` : "shaped";
  byId("welcome").hidden = name !== undefined;
  byId("workspace").hidden = byId("summary").hidden = name === undefined;
  byId("file-name").textContent = name ?? "";
  examples.value = example ?? "";
}

/** @param {string} name */
const fetchExample = async (name) => new File([await send({ method: "GET", url: `examples/${name}` })], name);

/** @param {Address} address @param {File | undefined} file @param {() => void} [onOpened] */
async function open(address, file, onOpened) {
  const isNewest = openingTurn();
  const name = file?.name ?? address.example ?? "";
  try {
    await withProgress(`Analysing ${name}`, async (onSent) => {
      const model = new Model(file ?? (await fetchExample(name)));
      await model.open(onSent);
      const answer = await model.answer();
      if (!isNewest()) return model.close();
      shown = address;
      if (file) files.set(name, file);
      onOpened?.();
      showFrame(address);
      await showModel(model, answer, address.target);
    });
  } catch (error) {
    if (isNewest()) showAlert(error, name);
  }
}

/** @param {string} example */
const openExample = (example) => open({ example }, undefined, () => writeAddress({ example }));

/** @param {File | undefined} file */
function openFile(file) {
  if (!file) return;
  // After a reload, the same file leads back to the same place.
  const wanted = readAddress();
  const address = wanted.file === file.name && !files.has(file.name) ? wanted : { file: file.name };
  open(address, file, () => writeAddress(address));
}

function followAddress() {
  const address = { ...readAddress(), ...(givenFile && { file: givenFile.name }) };
  const file = files.get(address.file ?? "");
  const isExample = exampleOptions.some(({ value }) => value === address.example);
  openingTurn();
  if (!file && !isExample) {
    showFrame({});
    byId("reopen").textContent = address.file ? `Open ${address.file} again to go on where you were.` : "";
  } else if (address.example === shown.example && address.file === shown.file) {
    showFrame(address);
    pick(address.target);
  } else {
    open(address, file);
  }
}

function offerFiles() {
  for (const { value, text } of exampleOptions) {
    byId("starters").append(button("", () => openExample(value).then(() => byId("view").focus()), text));
  }
  examples.addEventListener("change", () => examples.value && openExample(examples.value));
  inputById("file").accept = ENDINGS.join(",");
  byId("open").addEventListener("click", () => byId("file").click());
  byId("file").addEventListener("change", () => {
    openFile(inputById("file").files?.[0]);
    inputById("file").value = "";
  });
  addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    document.body.classList.remove("dragging");
    openFile(event.dataTransfer?.files[0]);
  });
}

if (givenFile) byId("choices").hidden = true;
else offerFiles();
addEventListener("popstate", followAddress);
addEventListener("pagehide", closeModel);
followAddress();
