// Starts `shaped lsp` for text, and shows the page for binary models.
import { commands, Uri, window, workspace, type ExtensionContext } from "vscode";
import { DidChangeConfigurationNotification, LanguageClient } from "vscode-languageclient/node";
import { Viewer } from "./viewer";

let client: LanguageClient | undefined;
// Starts and stops run one after another.
let pending = Promise.resolve();

function program(): string {
  return workspace.getConfiguration("shaped").get("path", "shaped");
}

function settings(): object {
  return { files: workspace.getConfiguration("shaped").get("files") };
}

function newClient(command: string): LanguageClient {
  return new LanguageClient(
    "shaped",
    { command, args: ["lsp"] },
    {
      documentSelector: [{ language: "mlir" }, { language: "json", scheme: "file" }],
      initializationOptions: settings,
    },
  );
}

async function stop(): Promise<void> {
  // A client that failed to start refuses to stop, and has nothing running.
  await client?.dispose().catch(() => undefined);
  client = undefined;
}

async function start(): Promise<void> {
  const command = program();
  client = newClient(command);
  try {
    await client.start();
  } catch {
    void window.showErrorMessage(`Could not run "${command} lsp". Set shaped.path to the program.`);
  }
}

function restart(): Promise<void> {
  pending = pending.then(stop).then(start);
  return pending;
}

export function activate(context: ExtensionContext): Promise<void> {
  const viewer = new Viewer(Uri.joinPath(context.extensionUri, "out", "page"), program);
  context.subscriptions.push(
    viewer,
    window.registerCustomEditorProvider("shaped.model", viewer, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    commands.registerCommand("shaped.restart", restart),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("shaped.path")) {
        void restart();
      } else if (change.affectsConfiguration("shaped.files") && client?.isRunning()) {
        const { type } = DidChangeConfigurationNotification;
        void client.sendNotification(type, { settings: { shaped: settings() } });
      }
    }),
  );
  return restart();
}

export function deactivate(): Promise<void> {
  return pending.then(stop);
}
