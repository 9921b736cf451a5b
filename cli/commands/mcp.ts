import { existsSync } from "node:fs";
import { PermanentError } from "@riffle/engine/errors";
import { type Command, Option } from "commander";
import "../local/exit-on-signal.ts";

const ROLES = ["agent", "author", "reviewer"] as const;

export function define(command: Command): void {
  command
    .argument("[path]", "a folder in the repository", ".")
    .addOption(new Option("--role <role>", "the set of tools").choices(ROLES).default("agent"))
    .action(async (path: string, { role }: { role: (typeof ROLES)[number] }) => {
      if (!existsSync(path)) throw new PermanentError(`${path} does not exist`);
      await (await import("../mcp/server.ts")).serveRole(role, path);
    });
}
