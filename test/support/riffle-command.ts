import { Command } from "commander";
import { vi } from "vitest";
import { COMMANDS } from "../../cli/commands.ts";

/** Runs a command in this process. What `main.ts` would print as an error is thrown. */
export async function riffle(name: string, ...args: string[]) {
  const output = { stdout: "", stderr: "" };
  const spies = (["stdout", "stderr"] as const).map((stream) =>
    vi.spyOn(process[stream], "write").mockImplementation((text) => {
      output[stream] += text;
      return true;
    }),
  );
  const command = new Command(name).enablePositionalOptions().exitOverride();
  try {
    (await COMMANDS[name]!.load()).define(command);
    await command.parseAsync(args, { from: "user" });
    return { ...output, code: process.exitCode ?? 0 };
  } finally {
    process.exitCode = undefined;
    for (const spy of spies) spy.mockRestore();
  }
}
