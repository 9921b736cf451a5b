import { Command } from "commander";
import { vi } from "vitest";
import { addCommands } from "../../cli/commands.ts";

/** Runs a command in this process. What `main.ts` would print as an error is thrown. */
export async function riffle(name: string, ...args: string[]) {
  const output = { stdout: "", stderr: "" };
  const spies = (["stdout", "stderr"] as const).map((stream) =>
    vi.spyOn(process[stream], "write").mockImplementation((text) => {
      output[stream] += text;
      return true;
    }),
  );
  const command = new Command("riffle").enablePositionalOptions().exitOverride();
  try {
    await addCommands(command, [name, ...args]);
    await command.parseAsync([name, ...args], { from: "user" });
    return { ...output, code: process.exitCode ?? 0 };
  } finally {
    process.exitCode = undefined;
    for (const spy of spies) spy.mockRestore();
  }
}
