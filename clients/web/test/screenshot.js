// Makes the picture in the docs: node test/screenshot.js ../../docs/web.png
import { startBrowser, startDaemon } from "./harness.js";

const [daemon, browser] = await Promise.all([startDaemon(), startBrowser("chromium")]);
try {
  const page = await browser.newPage({ viewport: { width: 1400, height: 790 }, deviceScaleFactor: 1.5 });
  await page.goto(`${daemon.url}#example=attention.json`);
  await page.fill("input[name=batch]", "8");
  await page.fill("input[name=seq]", "512");
  await page.locator("#cost .note", { hasText: "512" }).waitFor();
  await page.screenshot({ path: process.argv[2] });
} finally {
  await Promise.all([browser.close(), daemon.stop()]);
}
