import { type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { vi } from "vitest";

export function toolPath(path: string): string {
  if (!process.env.TEST_TOOLS)
    throw new Error("Run this with npm run test:lambda, which installs its tools.");
  return join(process.env.TEST_TOOLS, path);
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Resolves once the program accepts connections on the port. It gets only the environment that is given. */
export async function startTool(path: string, args: string[], port: number, options: SpawnOptions) {
  const child = spawn(toolPath(path), args, options);
  const exited = once(child, "exit");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream!.on("data", (text) => (output += text));
  const stop = () => child.kill() && exited;
  try {
    await vi.waitFor(
      async () => {
        const socket = connect(port, "127.0.0.1");
        await once(socket, "connect").finally(() => socket.destroy());
      },
      { timeout: 180_000, interval: 200 },
    );
  } catch (cause) {
    await stop();
    throw new Error(`${path} did not start: ${output}`, { cause });
  }
  return { output: () => output, stop };
}
