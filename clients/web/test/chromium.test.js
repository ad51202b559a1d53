import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { describe, test } from "node:test";
import axe from "axe-core";
import { visitor } from "./harness.js";
import { testJobs } from "./jobs.js";
import { chain, linearOnnx, namesakes, numbered, weights } from "./models.js";

describe("in Chromium", () => {
  const user = visitor("chromium");
  const { sees, seesNo, texts, click, type, open, offer, pickRow } = user;

  testJobs(user);

  test("every example opens, and only the mistake has an error", async () => {
    const names = await user.page.locator("#examples option").evaluateAll((all) => all.map((one) => one.value));
    for (const name of names.slice(1)) {
      await open(name);
      await sees("#summary", name === "wrong_heads.json" ? "1 error" : "no errors");
      await seesNo("#alert");
    }
  });

  test("a picked value is drawn between its neighbours, and explained", async () => {
    await open("attention.json");
    await pickRow("keys");
    await sees("#heading h2", /^keys$/);
    assert.deepEqual(await texts(".node b"), ["input", "onnx.Transpose", "onnx.Concat", "onnx.Transpose"]);
    assert.deepEqual(await texts(".wire .shape"), [
      "f32[batch, 2, past, 12]",
      "f32[batch, 2, seq, 12]",
      "f32[batch, 2, past + seq, 12]",
    ]);
    await sees("#explanation", "past + seq comes from append_keys (onnx.Concat)");
    await click("#explanation button", /^x$/);
    await sees("[aria-selected=true]", /^xinputf32/);
  });

  test("numbers for the symbols update sizes, requirements and verdicts", async () => {
    await open("attention.json");
    await click("#outputs .link", "weights");
    await type("past", "100");
    await sees("#heading", "= f32[batch, 2, seq, seq + 100]");
    await sees("#conditions .pill", "open");
    await type("seq", "512");
    await sees("#heading", "= f32[batch, 2, 512, 612]");
    await sees("#conditions .pill", "holds");
    await type("seq", "513");
    await sees("#conditions .pill", "fails");
    await click("#conditions .link", "add_positions");
    await sees(".node.current", "not safe: seq <= 512 fails");
  });

  test("a requirement leads to its own op, of several with one name", async () => {
    await open("twins.json", namesakes);
    await click("#conditions .link");
    await sees(".node.current", "onnx.MatMul");
    await click(".node", "onnx.Relu");
    await sees("#heading h2", "first");
    await seesNo("#heading .card");
  });

  test("an error is shown first, with its notes", async () => {
    await open("wrong_heads.json");
    await sees("#first-error pre", "the 16 comes from `split_heads`");
    await seesNo("#downloads");
  });

  test("the simplified and the fixed model keep their weights", async () => {
    const download = async (button, name) => {
      const [file] = await Promise.all([user.page.waitForEvent("download"), click(button)]);
      assert.equal(file.suggestedFilename(), name);
      const bytes = await readFile(await file.path());
      assert.ok(bytes.includes(weights) && !bytes.includes("Identity"));
      return bytes;
    };
    await open("linear.onnx", linearOnnx);
    await download("#save-simplified", "linear.simplified.onnx");
    await type("batch", "5");
    await open("fixed.onnx", await download("#save-fixed", "linear.fixed.onnx"));
    await sees("#outputs", "f32[5, 64]");
  });

  test("layouts and thread shapes are grids", async () => {
    await user.page.goto(`${user.daemon.url}#example=triton_softmax.ttgir&name=scores`);
    await sees(".grid [title='[17, 5]: register 1, lane 5, warp 1']", /^5$/);
    await open("wave_softmax.json");
    await pickRow("row");
    await sees("#threads", "One thread holds 1 along M × 4 along N");
    assert.equal(await user.page.locator(".grid span").count(), 4);
  });

  test("long work shows progress", async () => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await user.page.route("**/v1/documents/*", (route) => released.then(() => route.continue()), { times: 1 });
    await offer("linear.onnx", linearOnnx);
    await sees("#progress", /Analysing linear.onnx|Sending the file/);
    release();
    await sees("#outputs", "logits");
    await seesNo("#progress");
  });

  test("a request that finds the daemon stopping is sent again", async () => {
    await open("attention.json");
    const json = { title: "Service Unavailable", status: 503, code: "busy", detail: "the daemon is stopping" };
    await user.page.route("**/evaluate?bind=seq%3D7", (route) => route.fulfill({ status: 503, json }), { times: 1 });
    await type("seq", "7");
    await sees("#inputs", "f32[batch, 7, 24]");
    await seesNo("#offline");
    await seesNo("#alert");
  });

  test("Back returns to an earlier file, and after a reload the file leads to the same place", async () => {
    await open("linear.onnx", linearOnnx);
    await pickRow("same");
    await sees("#heading h2", "same");
    await open("attention.json");
    await user.page.goBack();
    await sees("#heading h2", "same");
    await user.page.reload();
    await sees("#welcome", "Open linear.onnx again");
    await open("linear.onnx", linearOnnx);
    await sees("#heading h2", "same");
  });

  test("the keyboard alone finds a value and follows an edge", async () => {
    const { keyboard } = user.page;
    await open("skip_connection.json");
    await click("h1");
    await keyboard.press("/");
    await keyboard.type("64 //2");
    await sees("#value-count", /^2$/);
    await keyboard.press("ArrowDown");
    await keyboard.press("ArrowDown");
    await sees("#heading h2", "active");
    for (let i = 0; i < 6; i++) await keyboard.press("Tab");
    await keyboard.press("Enter");
    await sees("#heading h2", "coarse");
  });

  test("a dropped file opens, and its names stay text", async () => {
    const names = ["__proto__", "<img src=x onerror=alert(1)>", "a&b=c#d+ %41 <b>é</b>"];
    const dataTransfer = await user.page.evaluateHandle((text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], "<i>.JSON"));
      return transfer;
    }, chain(names));
    await user.page.dispatchEvent("body", "drop", { dataTransfer });
    await click("#outputs .link");
    await sees("#heading h2", names[2]);
    await click("#to-overview");
    await user.page.goBack();
    await sees("#heading h2", names[2]);
    assert.deepEqual(await texts(".row .tail"), names);
    assert.equal(await user.page.locator("main img, header i").count(), 0);
  });

  test("a long list holds only the rows in view", async () => {
    await open("long.json", chain(numbered(8000, "v")));
    await click("#outputs .link");
    await sees("[aria-selected=true]", "v7999");
    await user.page.locator("#list").press("Home");
    await sees("#heading h2", /^v0$/);
    assert.ok((await user.page.locator(".row").count()) < 40);
  });

  test("a file that cannot be read says why, and leaves the open one", async () => {
    await open("attention.json");
    await offer("cut.json", '{"ops": [');
    await sees("#alert", "cut.json: invalid JSON at line 1");
    await offer("model.pt", "");
    await sees("#alert", "must end in .onnx");
    assert.deepEqual(await texts("#file-name"), ["attention.json"]);
  });

  test("axe finds nothing in any view, light or dark", async () => {
    const audit = async () => {
      const { violations } = await user.page.evaluate(() => globalThis.axe.run({ resultTypes: ["violations"] }));
      assert.deepEqual(violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`)), []);
    };
    await user.page.evaluate(axe.source);
    await audit();
    for (const colorScheme of ["dark", "light"]) {
      await user.page.emulateMedia({ colorScheme });
      await open("attention.json");
      await type("past", "abc");
      await sees(".plot");
      await audit();
      await open("wrong_heads.json");
      await click("#show-ops");
      await click("#first-error .link");
      await sees(".node.failed");
      await audit();
    }
  });
});
