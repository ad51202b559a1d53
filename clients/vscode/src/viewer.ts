// Shows a binary model with the page of clients/web. The other end is webview/host.js.
import { createReadStream, createWriteStream, readFileSync } from "node:fs";
import { rename, rm, stat } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { basename, dirname, join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import * as vscode from "vscode";
import { Daemon } from "./daemon";

interface PageRequest {
  id: number;
  method: string;
  url: string;
  headers?: Record<string, string>;
  sendsFile: boolean;
  saveAs?: string;
}

const escaped = (words: string) => words.replace(/[&<>"]/g, (character) => `&#${String(character.charCodeAt(0))};`);

function pageFor(webview: vscode.Webview, folder: vscode.Uri, model: vscode.Uri): string {
  const own = webview.cspSource;
  const policy = `default-src 'none'; script-src ${own}; style-src ${own}; img-src ${own}; form-action 'none'; require-trusted-types-for 'script'`;
  const address = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
  // The editor ignores HTML that equals the last, so each has the time in it.
  const attributes = `data-file="${escaped(basename(model.path))}" data-time="${String(Date.now())}"`;
  return readFileSync(join(folder.fsPath, "index.html"), "utf8")
    .replace(/(href|src)="([^"]+)"/g, (_, attribute: string, name: string) => `${attribute}="${address(name)}"`)
    .replace("<head>", () => `<head><meta http-equiv="Content-Security-Policy" content="${policy}">`)
    .replace("<html", () => `<html ${attributes}`);
}

/** Only a file on the disk can be streamed. Others are such as an old version in git. */
async function contentsOf(model: vscode.Uri): Promise<{ size: number; stream: Readable }> {
  if (model.scheme === "file") return { size: (await stat(model.fsPath)).size, stream: createReadStream(model.fsPath) };
  const bytes = await vscode.workspace.fs.readFile(model);
  return { size: bytes.length, stream: Readable.from([bytes]) };
}

/** Writes the file whole or not at all. */
async function save(response: IncomingMessage, path: string): Promise<void> {
  const partial = `${path}.${String(process.pid)}.partial`;
  try {
    await pipeline(response, createWriteStream(partial));
    await rename(partial, path);
    void vscode.window.showInformationMessage(`Saved ${basename(path)}.`);
  } catch (error) {
    await rm(partial, { force: true });
    void vscode.window.showErrorMessage(`Could not save ${basename(path)}: ${String(error)}`);
  }
}

async function relay(request: PageRequest, daemon: Daemon, model: vscode.Uri, onSent: (fraction: number) => void) {
  // The place is asked for first, since the daemon does not wait long for its answer to be read.
  const defaultUri = vscode.Uri.file(join(dirname(model.fsPath), basename(request.saveAs ?? "")));
  const destination = request.saveAs === undefined ? undefined : await vscode.window.showSaveDialog({ defaultUri });
  if (request.saveAs !== undefined && !destination) return { status: 200, text: "" };

  const body = request.sendsFile ? await contentsOf(model) : undefined;
  const headers = { ...request.headers, "Content-Length": body?.size ?? 0 };
  body?.stream.on("end", () => {
    onSent(1);
  });
  const response = await daemon.send({ method: request.method, path: `/${request.url}`, headers }, body?.stream);
  const status = response.statusCode ?? 0;
  if (!destination || status !== 200) return { status, text: await text(response) };
  await save(response, destination.fsPath);
  return { status, text: "" };
}

export class Viewer implements vscode.CustomReadonlyEditorProvider {
  private readonly daemons = new Set<Daemon>();

  constructor(
    private readonly pageFolder: vscode.Uri,
    private readonly program: () => string,
  ) {}

  openCustomDocument(uri: vscode.Uri): vscode.CustomDocument {
    return { uri, dispose: () => undefined };
  }

  async resolveCustomEditor({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel): Promise<void> {
    const { webview } = panel;
    const daemon = new Daemon(this.program);
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(vscode.Uri.joinPath(uri, ".."), "*"));
    this.daemons.add(daemon);
    panel.onDidDispose(() => {
      watcher.dispose();
      daemon.dispose();
      this.daemons.delete(daemon);
    });
    await daemon.start().catch(() => {
      throw new Error(`Could not run "${this.program()} serve". Set shaped.path to the program.`);
    });

    const load = (changed: vscode.Uri) => {
      if (changed.path === uri.path) webview.html = pageFor(webview, this.pageFolder, uri);
    };
    watcher.onDidChange(load);
    watcher.onDidCreate(load);
    webview.onDidReceiveMessage(async (request: PageRequest) => {
      const post = (message: object) => void webview.postMessage({ id: request.id, ...message });
      const onSent = (sent: number) => {
        post({ sent });
      };
      post({ reply: await relay(request, daemon, uri, onSent).catch(() => undefined) });
    });
    webview.options = { enableScripts: true, localResourceRoots: [this.pageFolder] };
    load(uri);
  }

  dispose(): void {
    for (const daemon of this.daemons) daemon.dispose();
  }
}
