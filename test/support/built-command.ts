import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import "../../scripts/build.ts";

/** The command as users get it. Importing this file builds it. */
export const RIFFLE = resolve(import.meta.dirname, "../../dist/riffle.js");

/** `riffle serve` in a process of its own, on a free loopback port. */
export async function spawnServer(settings: Record<string, string>) {
  const child = spawn(process.execPath, [RIFFLE, "serve", "--host=127.0.0.1", "--port=0"], {
    env: { ...process.env, GITLAB_NOTES_PER_MINUTE: "1000000", ...settings },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  const closed = once(child, "close").finally(() => process.off("exit", kill));
  const lines: string[] = [];
  const url = await new Promise<string>((ready, fail) => {
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        lines.push(line);
        if (line.startsWith("Riffle is listening")) ready(line.split(" ").at(-1)!);
      });
    }
    void closed.then(() => fail(new Error(lines.join("\n"))));
  });
  return {
    url,
    /** All that it has printed. */
    lines,
    signal: (name: NodeJS.Signals) => child.kill(name),
    async kill(): Promise<void> {
      kill();
      await closed;
    },
  };
}
