import { messageOf } from "@riffle/engine/errors";
import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { addCommands } from "./commands.ts";
import { printable } from "./output/printable.ts";

// The warning concerns later releases of the SDK, and ours is bundled.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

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

async function run(): Promise<void> {
  try {
    await addCommands(program, process.argv.slice(2));
    await program.parseAsync();
  } catch (error) {
    const { createRedactor } = await import("@riffle/engine/redaction/redactor");
    process.stderr.write(`riffle: ${printable(createRedactor().mask(messageOf(error)))}\n`);
    process.exitCode = 1;
  }
}

void run();
