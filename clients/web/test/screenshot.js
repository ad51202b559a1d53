// Makes the picture in the docs: node test/screenshot.js ../../docs/web.png
import { startBrowser, startDaemon } from "./harness.js";

const [daemon, browser] = await Promise.all([startDaemon(), startBrowser()]);
try {
  const page = await browser.newPage({ viewport: { width: 1320, height: 820 }, deviceScaleFactor: 1.5 });
  await page.goto(daemon.url);
  await page.getByRole("button", { name: "Attention with a cache" }).click();
  await page.locator("#heading h2").waitFor();
  await page.getByRole("option", { name: /^keys/ }).click();
  await page.locator("input[name=batch]").fill("8");
  await page.locator("#heading .bound").waitFor();
  await page.screenshot({ path: process.argv[2] });
} finally {
  await Promise.all([browser.close(), daemon.stop()]);
}
