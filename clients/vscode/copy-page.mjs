// Puts the page in out/page, with the webview's host.js in place of the browser's.
import { cpSync, readdirSync, rmSync } from "node:fs";

rmSync("out/page", { recursive: true, force: true });
for (const folder of ["../web", "webview"]) {
  for (const name of readdirSync(folder).filter((name) => /^[a-z]+\.(html|css|js|svg)$/.test(name))) {
    cpSync(`${folder}/${name}`, `out/page/${name}`);
  }
}
