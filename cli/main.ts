#!/usr/bin/env node
import modules from "node:module";
import { messageOf } from "@riffle/engine/errors";
import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { COMMANDS } from "./commands.ts";
import { printable } from "./output/printable.ts";

// From Node 22 on, the code of each command is compiled once and not on every run.
if ("enableCompileCache" in modules && typeof modules.enableCompileCache === "function")
  modules.enableCompileCache();

// A reader such as `head` may close the pipe early. The command still finishes its work.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  process.stderr.write(`riffle: cannot write the output: ${error.message}\n`);
  process.exit(1);
});

const program = new Command("riffle")
  .description(manifest.description)
  .version(manifest.version)
  .enablePositionalOptions();

const [first, second] = process.argv.slice(2);
const asked = first === "help" ? second : first;

try {
  for (const [name, { summary, alias, load }] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    if (alias) command.alias(alias);
    if (asked === name || (alias && asked === alias)) (await load()).define(command);
  }
  await program.parseAsync();
} catch (error) {
  const { createRedactor } = await import("@riffle/engine/redaction/redactor");
  process.stderr.write(`riffle: ${printable(createRedactor().mask(messageOf(error)))}\n`);
  process.exitCode = 1;
}
