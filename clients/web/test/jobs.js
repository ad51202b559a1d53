// What users come to the page for. These run in every browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startDaemon } from "./harness.js";
import { crowded, exported, linearOnnx } from "./models.js";

export function testJobs(user) {
  const { sees, seesNo, seesWhole, texts, click, type, open, pickRow } = user;

  test("Back returns to the op before, and a reload keeps an example", async () => {
    await open("attention.json");
    await pickRow("x");
    const trail = ["x"];
    for (let i = 0; i < 4; i++) {
      await sees("#heading h2", new RegExp(`^${trail.at(-1)}$`));
      await click(".strand .rank .node");
      await user.page.locator("#heading h2", { hasNotText: new RegExp(`^${trail.at(-1)}$`) }).waitFor();
      trail.push(...(await texts("#heading h2")));
    }
    await user.page.evaluate(() => history.back());
    await sees("#heading h2", new RegExp(`^${trail[3]}$`));
    await user.page.reload();
    await sees("#heading h2", new RegExp(`^${trail[3]}$`));
    await click("#back");
    await sees("#heading h2", new RegExp(`^${trail[2]}$`));
  });

  test("a size that fails is named at the top, and no shape is given for it", async () => {
    await open("attention.json");
    await type("seq", "600");
    await sees("#summary", /^cannot run: seq <= 512$/);
    await sees("#cost", "cannot run at these sizes");
    assert.deepEqual(await texts("#inputs .shape"), ["f32[batch, seq, 24]", "f32[batch, 2, past, 12]"]);
    await type("seq", "512");
    await sees("#summary", /^no errors$/);
    await sees("#inputs", "f32[batch, 512, 24]");
  });

  test("an export opens on the inputs and outputs of its entry function", async () => {
    await open("export.mlir", exported);
    assert.deepEqual(await texts(".port"), ["%arg0f32[arg0_0, 3]", "%3f32[arg0_0, 3]"]);
    assert.deepEqual(await texts(".row .role"), ["input", "output"]);
    await click("#outputs .link");
    await sees("#heading", /^%3outputline 13/);
    await open("linear.onnx", linearOnnx);
    await sees("#outputs", "logitsf32[batch, 64]");
  });

  test("a size that an assertion refuses, or no number, gets a word beside its field", async () => {
    await open("export.mlir", exported);
    await type("arg0_0", "100");
    await sees("#conditions .card", /^arg0_0 % 8 == 0fails/);
    await sees(".symbol .field-error", /^fails arg0_0 % 8 == 0$/);
    await type("arg0_0", "abc");
    await sees(".symbol .field-error", /^type a whole number/);
    await open("attention.json");
    await type("past", "7");
    await type("seq", "0");
    await sees(".symbol:has([name=seq]) .field-error", /^the symbol is at least 1$/);
    await sees("#inputs", "f32[batch, 2, 7, 12]");
  });

  test("a search finds the words that rows show, and values by their op", async () => {
    const finds = async (words, names) => {
      await user.page.fill("#search", words);
      assert.deepEqual(await texts(".row .tail"), names);
    };
    await open("export.mlir", exported);
    await finds("never safe", ["stablehlo.custom_call"]);
    await open("attention.json");
    await type("seq", "600");
    await sees("#summary", "cannot run");
    await finds("fails", ["add_positions"]);
    await click("#show-values");
    await finds("append_keys", ["keys"]);
  });

  test("an op with many neighbours fits, and an assertion shows its condition", async () => {
    await open("crowded.json", crowded);
    for (const name of ["part39", "sum"]) {
      await user.page.fill("#search", name);
      await pickRow(name);
      await sees(".wire.chosen", name);
      await seesWhole(".wire.chosen");
      assert.ok(await user.page.locator("#view").evaluate((view) => view.scrollWidth <= view.clientWidth));
    }
    await click("#diagram .more");
    await click("#diagram .port .link", "a_rather_long_name_59");
    await sees("#heading h2", "a_rather_long_name_59");
    await open("export.mlir", exported);
    await click("#conditions .link");
    await sees(".known", /^= arg0_0 % 8 == 0$/);
  });

  test("in a narrow window, a diagnostic's link brings its op into view", async () => {
    await open("wrong_heads.json");
    for (const width of [960, 500]) {
      await user.page.setViewportSize({ width, height: 800 });
      await click("#diagnostics .link");
      await sees(".node.failed", "append_keys");
      await seesWhole("#heading h2");
      await click("#to-overview");
    }
  });

  test("a stopped daemon is said to be so, until it is back", async (context) => {
    const first = await startDaemon();
    context.after(first.stop);
    await user.page.goto(first.url);
    await open("attention.json");
    await first.stop();
    await type("seq", "7");
    await sees("#offline", "The daemon does not answer");
    context.after((await startDaemon({ port: first.port })).stop);
    await sees("#inputs", "f32[batch, 7, 24]");
    await seesNo("#offline");
    await seesNo("#alert");
  });

  test("a wrong token is said to be wrong, and the right one goes on", async (context) => {
    const guarded = await startDaemon({ token: "sesame" });
    context.after(guarded.stop);
    await user.page.goto(`${guarded.url}#example=attention.json`);
    await sees("#token");
    await seesNo("#token-error");
    await user.page.fill("#token", "barley ☃");
    await click("dialog button");
    await sees("#token-error", "That token is wrong");
    await user.page.fill("#token", "sesame");
    await click("dialog button");
    await sees("#outputs", "weights");
    await seesNo("#token-error");
  });

  test("the cost and the plot follow the fields, and lead to the peak", async () => {
    await open("attention.json");
    await sees("#cost", /example sizes batch\s=\s1, seq\s=\s128, past\s=\s128/);
    await type("batch", "8");
    await type("past", "0");
    await type("seq", "512");
    // 8*512*(24*512 + 1152) MACs, and 8*(16*512*512 + 96*512) bytes.
    await sees(".tiles", /55\.1 MMACs.*52\.5 KiB.*32\.4 MiB/);
    await sees(".scale", /^32\.4 MiB/);
    await sees(".peak-at", "normalise");
    const peak = await user.page.locator(".plot .peak").boundingBox();
    await user.page.mouse.click(peak.x + peak.width / 2, peak.y + 20);
    await sees(".node.current", "normalise");
  });
}
