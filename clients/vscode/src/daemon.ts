// A daemon for one open model. It listens on a socket in a private folder, and on no port.
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { request, type IncomingMessage, type RequestOptions } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";

export class Daemon {
  private child: ChildProcess | undefined;
  private socket: Promise<string> | undefined;
  private isDisposed = false;

  constructor(private readonly program: () => string) {}

  /** Starts it unless it is running, and gives its socket's path. */
  start(): Promise<string> {
    if (this.isDisposed) return Promise.reject(new Error("the model is closed"));
    return (this.socket ??= new Promise((resolve, reject) => {
      const folder = mkdtempSync(join(tmpdir(), "shaped-"));
      const path = join(folder, "socket");
      this.child = spawn(this.program(), ["serve", "--quiet", "--listen", `unix:${path}`], {
        env: { ...process.env, SHAPED_TOKEN: undefined },
        stdio: ["ignore", "pipe", "ignore"],
      });
      // It prints a line once it listens.
      this.child.stdout?.once("data", () => {
        resolve(path);
      });
      this.child.on("error", reject).on("close", () => {
        this.socket = undefined;
        rmSync(folder, { recursive: true, force: true });
        reject(new Error("it stopped"));
      });
    }));
  }

  async send(options: RequestOptions, body: Readable = Readable.from([])): Promise<IncomingMessage> {
    const sent = request({ ...options, socketPath: await this.start(), agent: false });
    body.on("error", (error) => sent.destroy(error)).pipe(sent);
    // A refusal may come before the whole body is sent, and writing the rest then fails.
    sent.on("error", () => body.destroy());
    const [response] = (await once(sent, "response")) as [IncomingMessage];
    return response;
  }

  dispose(): void {
    this.isDisposed = true;
    this.child?.kill();
  }
}
