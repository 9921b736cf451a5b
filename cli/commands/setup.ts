import { type Command, Option } from "commander";
import { stageOption } from "../deployment.ts";
import { parsePort } from "../options.ts";
import { setUpGitHub } from "../setup/github.ts";
import { setUpGitLab } from "../setup/gitlab.ts";

function forgeCommand(parent: Command, name: string, description: string): Command {
  return parent
    .command(name)
    .description(description)
    .addOption(stageOption())
    .option("--url <url>", "where the forge reaches riffle serve")
    .addOption(
      new Option("--rotate-secret", "change the webhook secret, and go on accepting the old one").conflicts(
        "dropPreviousSecret",
      ),
    )
    .option("--drop-previous-secret", "stop accepting the old webhook secret");
}

export function define(command: Command): void {
  forgeCommand(command, "github", "create a GitHub App, or connect an existing App or a token")
    .option("--api-url <url>", "an Enterprise Server's API, as https://HOST/api/v3")
    .option("--org <login>", "the organization that will own the App; by default, you")
    .option("--name <name>", "the App's name")
    .option("--no-resolve", "leave out write access to contents, which resolving threads needs")
    .option("--port <number>", "the port of the local page that starts the App's creation", parsePort, 0)
    .option("--app-id <id>", "use an existing App")
    .option("--private-key-file <file>", "its private key, or a new key for the stored App")
    .addOption(
      new Option("--token-stdin", "use a token, read from standard input").conflicts([
        "appId",
        "privateKeyFile",
      ]),
    )
    .option("--repo <owner/name...>", "with a token: the repositories to put a hook on")
    .action(setUpGitHub);

  forgeCommand(command, "gitlab", "check a token, and create or update project and group hooks")
    .option("--gitlab-url <url>", "a self-managed server, with its path prefix if it has one")
    .option("--project <path...>", "projects to put a hook on")
    .option("--group <path...>", "groups to put a hook on")
    .option("--token-stdin", "read a new token from standard input")
    .addOption(
      new Option("--read-token-stdin", "read the review function's read-only token instead").conflicts(
        "tokenStdin",
      ),
    )
    .action(setUpGitLab);
}
