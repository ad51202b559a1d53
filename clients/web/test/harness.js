// The real daemon on a free port of loopback, and a headless browser to visit it.
// $SHAPED, $CHROMIUM and $FIREFOX name other programs than the usual ones.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after, afterEach, before, beforeEach } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium, firefox } from "playwright-core";

const program = process.env.SHAPED ?? fileURLToPath(new URL("../../../build/shaped", import.meta.url));

export async function startDaemon({ port = 0, token } = {}) {
  const child = spawn(program, ["serve", "--listen", `127.0.0.1:${port}`, "--quiet"], {
    env: { ...process.env, SHAPED_TOKEN: token },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [line] = await once(child.stdout, "data");
  const [address, chosen] = /127\.0\.0\.1:(\d+)/.exec(line);
  const stop = () => child.kill() && once(child, "exit");
  return { url: `http://${address}/`, port: chosen, stop };
}

// The channel `moz-firefox` is an ordinary Firefox, driven through WebDriver BiDi.
export const startBrowser = (name) =>
  name === "firefox"
    ? firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr" })
    : chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });

/** Gives each test of the suite the page, freshly loaded, and fails it if the page throws or breaks its policy. */
export function visitor(browserName) {
  let browser, faults;
  const user = {
    sees: (selector, hasText) => user.page.locator(selector, { hasText }).first().waitFor(),
    seesNo: (selector) => user.page.locator(selector).first().waitFor({ state: "hidden" }),
    texts: (selector) => user.page.locator(selector).allTextContents(),
    click: (selector, hasText) => user.page.locator(selector, { hasText }).first().click(),
    type: (symbol, text) => user.page.fill(`input[name=${symbol}]`, text),
    pickRow: (name) => user.click(".row .tail", new RegExp(`^${name}$`)),
    offer: (name, contents) =>
      user.page.setInputFiles("#file", { name, mimeType: "text/plain", buffer: Buffer.from(contents) }),
    async open(name, contents) {
      await (contents === undefined ? user.page.selectOption("#examples", name) : user.offer(name, contents));
      await user.sees("#file-name", name);
      await user.seesNo("#progress:not([hidden])");
    },
    /** Whether all of an element is on the screen, and under nothing else. */
    seesWhole: (selector) =>
      user.page.waitForFunction((selector) => {
        const target = document.querySelector(selector);
        const { left, right, top, bottom } = target?.getBoundingClientRect() ?? {};
        const [x, y] = [(left + right) / 2, (top + bottom) / 2];
        const points = [[left + 2, y], [right - 2, y], [x, top + 2], [x, bottom - 2]];
        return target && points.every((point) => target.contains(document.elementFromPoint(...point)));
      }, selector),
  };

  before(async () => {
    [user.daemon, browser] = await Promise.all([startDaemon(), startBrowser(browserName)]);
    user.page = await browser.newPage();
    user.page.setDefaultTimeout(15_000);
    user.page.on("pageerror", (error) => faults.push(error.message));
    user.page.on("console", (line) => /Content.Security|Trusted/.test(line.text()) && faults.push(line.text()));
    user.page.on("request", (request) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) || faults.push(request.url()));
  });
  after(() => Promise.all([browser?.close(), user.daemon?.stop()]));

  let visits = 0;
  beforeEach(async () => {
    faults = [];
    await user.page.setViewportSize({ width: 1320, height: 800 });
    // Going to an address that differs only after `#` would not load the page again.
    await user.page.goto(`${user.daemon.url}?${visits++}`);
    await user.sees("#welcome");
  });
  afterEach(() => assert.deepEqual(faults, []));
  return user;
}
