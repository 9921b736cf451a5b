import { existsSync, statSync } from "node:fs";
import { loadChange } from "@riffle/engine/change/load";
import { PermanentError } from "@riffle/engine/errors";
import { describeIntent } from "@riffle/engine/intent/describe";
import { type IntentDocument, intentPath, intentPaths } from "@riffle/engine/intent/document";
import { isStale } from "@riffle/engine/intent/hunks";
import { parseIntent } from "@riffle/engine/intent/parse";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { decodeText } from "@riffle/engine/text/lines";
import type { Command } from "commander";
import { readInput } from "../local/files.ts";
import { setIntentEnabled } from "../local/intent.ts";
import { openWorkspace } from "../local/workspace.ts";
import { PATH } from "../options.ts";
import { say } from "../output/print.ts";

export function define(command: Command): void {
  command
    .command("enable")
    .description("let an interview write to .intent/ in this checkout")
    .argument(...PATH)
    .action((path: string) => turn(path, true));
  command
    .command("disable")
    .description("take that back; documents stay")
    .argument(...PATH)
    .action((path: string) => turn(path, false));
  command
    .command("show")
    .description("print an Intent Document")
    .argument("[path]", `a document, or a folder of the repository for its branch's`, ".")
    .option("--base <ref>", "the branch to compare with, to tell whether the document is stale")
    .action(async (path: string, range: { base?: string }) => {
      const isFile = existsSync(path) && statSync(path).isFile();
      const text = isFile
        ? describeIntent(parse(await readInput(path), path))
        : await describeBranch(path, range);
      say(createRedactor().mask(text));
    });
}

async function turn(path: string, enabled: boolean): Promise<void> {
  const workspace = await openWorkspace(path);
  await setIntentEnabled(workspace, enabled);
  say(`Intent Documents are ${enabled ? "on" : "off"} for ${workspace.checkout.root}`);
}

async function describeBranch(path: string, range: { base?: string }): Promise<string> {
  const { checkout } = await openWorkspace(path);
  const { branch, repository } = checkout;
  if (!branch) throw new PermanentError("HEAD is detached: name the document's file");
  const [found] = await repository.read(await checkout.workTree(), intentPaths(branch));
  if (!found) throw new PermanentError(`this branch has no Intent Document at ${intentPath(branch)}`);
  const [file, bytes] = found;
  const document = parse(bytes, file);
  const stale = isStale(document, await loadChange(await checkout.diff(range), repository));
  return `${file}${stale ? " (stale: the code has changed since)" : ""}\n\n${describeIntent(document)}`;
}

function parse(bytes: Uint8Array, name: string): IntentDocument {
  const document = parseIntent(decodeText(bytes));
  if ("version" in document) return document;
  throw new PermanentError(`${name} is no Intent Document: ${document.problem}`);
}
