// The real daemon on a free port of loopback, and a headless Chromium to visit it.
// $SHAPED and $CHROMIUM name other programs than the usual ones.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const program = process.env.SHAPED ?? fileURLToPath(new URL("../../../build/shaped", import.meta.url));

export async function startDaemon(options = [], environment = {}) {
  const child = spawn(program, ["serve", "--listen", "127.0.0.1:0", "--quiet", ...options], {
    env: { ...process.env, ...environment },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [line] = await once(child.stdout, "data");
  const stop = () => child.kill() && once(child, "exit");
  return { url: `http://${/127\.0\.0\.1:\d+/.exec(line)[0]}/`, stop };
}

export const startBrowser = () =>
  chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
