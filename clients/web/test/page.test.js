import assert from "node:assert/strict";
import { after, afterEach, before, beforeEach, test } from "node:test";
import { startBrowser, startDaemon } from "./harness.js";

let daemon, browser, page, faults;

before(async () => ([daemon, browser] = await Promise.all([startDaemon(), startBrowser()])));
after(() => Promise.all([browser.close(), daemon.stop()]));

beforeEach(async () => {
  page = await browser.newPage({ viewport: { width: 1320, height: 800 } });
  faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()));
  page.on("request", (request) => request.url().startsWith("http://127.0.0.1:") || faults.push(request.url()));
  await page.goto(daemon.url);
});

afterEach(async () => {
  await page.close();
  assert.deepEqual(faults, []);
});

const sees = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
const texts = (selector) => page.locator(selector).allTextContents();

async function openExample(name) {
  await page.selectOption("#examples", name);
  await sees("#file-name", name);
  await sees("#heading h2");
}

const openFile = (name, text) =>
  page.setInputFiles("#file", { name, mimeType: "text/plain", buffer: Buffer.from(text) });

const chain = (names) =>
  JSON.stringify({
    inputs: [{ name: names[0], dtype: "f32", shape: ["n", 3] }],
    ops: names.slice(1).map((name, i) => ({ op: "onnx.Relu", inputs: [names[i]], outputs: [name] })),
  });

test("every example opens, and only the mistake has an error", async () => {
  const names = await page.locator("#examples option").evaluateAll((all) => all.map((one) => one.value));
  for (const name of names.slice(1)) {
    await openExample(name);
    await sees("#summary", name === "wrong_heads.json" ? "1 error" : "no errors");
  }
});

test("a picked value is drawn between its neighbours, and explained", async () => {
  await openExample("attention.json");
  await page.getByRole("option", { name: /^keys/ }).click();
  await sees("#heading h2", /^keys$/);
  assert.deepEqual(await texts(".node b"), ["input", "onnx.Transpose", "onnx.Concat", "onnx.Transpose"]);
  assert.deepEqual(await texts(".wire .shape"), [
    "f32[batch, 2, past, 12]",
    "f32[batch, 2, seq, 12]",
    "f32[batch, 2, past + seq, 12]",
  ]);
  await sees("#explanation", "past + seq comes from append_keys (onnx.Concat)");
  await page.locator("#explanation").getByRole("button", { name: "x", exact: true }).click();
  await sees("[aria-selected=true]", /^xf32/);
});

test("numbers for the symbols update sizes, requirements and verdicts", async () => {
  await openExample("attention.json");
  await page.fill("input[name=past]", "100");
  await sees("#heading", "= f32[batch, 2, seq, seq + 100]");
  await page.fill("input[name=seq]", "512");
  await sees("#heading", "= f32[batch, 2, 512, 612]");
  await sees("#conditions", "holds");
  await page.fill("input[name=seq]", "513");
  await sees("#conditions", "fails");
  await page.getByRole("button", { name: "add_positions" }).first().click();
  await sees(".node.current", "not safe: seq <= 512 fails");
  await page.fill("input[name=seq]", "0");
  await sees("#bind-error", "the symbol is at least 1");
  assert.deepEqual(await texts("#heading .shape"), ["f32[batch, seq, 24]"]);
});

test("an error is shown first, with its notes", async () => {
  await openExample("wrong_heads.json");
  await sees(".node.failed", "append_keys");
  await sees("#heading pre", "the 16 comes from `split_heads`");
});

test("the keyboard alone finds a value and follows an edge", async () => {
  await openExample("skip_connection.json");
  await page.locator("h1").click();
  await page.keyboard.press("/");
  await page.keyboard.type("64 //2");
  await sees("#count", "2 of 11");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await sees("#heading h2", "active");
  for (let i = 0; i < 4; i++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await sees("#heading h2", "coarse");
});

test("a dropped file opens, and its names stay text", async () => {
  const names = ["__proto__", "<img src=x onerror=alert(1)>", "a&b=c#d %41 <b>é</b>"];
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "<i>.JSON"));
    return transfer;
  }, chain(names));
  await page.dispatchEvent("body", "drop", { dataTransfer });
  await sees("#heading h2", names[2]);
  assert.deepEqual(await texts(".row .tail"), names);
  assert.equal(await page.locator("main img, header i").count(), 0);
});

test("a long list holds only the rows in view", async () => {
  await openFile("long.json", chain(Array.from({ length: 8000 }, (_, i) => `v${i}`)));
  await sees("[aria-selected=true]", "v7999");
  await page.locator("#list").press("Home");
  await sees("#heading h2", /^v0$/);
  assert.ok((await page.locator(".row").count()) < 40);
});

test("a file that cannot be read says why, and leaves the open one", async () => {
  await openExample("attention.json");
  await openFile("cut.json", '{"ops": [');
  await sees("#alert", "cut.json: invalid JSON at line 1");
  await openFile("model.pt", "");
  await sees("#alert", "must end in .onnx");
  assert.deepEqual(await texts("#file-name"), ["attention.json"]);
});

test("a document that the daemon dropped is sent again", async () => {
  await openExample("attention.json");
  const { documents } = await (await fetch(`${daemon.url}v1/documents`)).json();
  await fetch(`${daemon.url}v1/documents/${documents.at(-1).id}`, { method: "DELETE" });
  await page.getByRole("option", { name: /^scores/ }).click();
  await sees("#heading h2", "scores");
});

test("a daemon with a token asks for it", async (context) => {
  const guarded = await startDaemon([], { SHAPED_TOKEN: "sesame" });
  context.after(guarded.stop);
  await page.goto(guarded.url);
  await page.selectOption("#examples", "attention.json");
  await page.fill("#token", "sesame");
  await page.keyboard.press("Enter");
  await sees("#heading h2", "weights");
});
