import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { expect } from "vitest";
import { scratchFolder, writeFiles } from "./git-folder.ts";

export interface Reader {
  home: string;
  cwd: string;
  env: Record<string, string>;
  /** What the page calls something, such as a forge's address, and what it is here. */
  names?: Record<string, string>;
  /** What the prose asks for, by a piece of the block that follows it. Text that it returns is typed as input. */
  before?: Record<string, () => unknown>;
  /** Carries out the blocks of another language, and returns what they show. */
  languages?: Record<string, (text: string) => unknown>;
  onLine?(line: string): void;
}

const BLOCK = /^```(\w+)\n(.*?)^```$/gms;

/** Ids, dates and durations differ between runs. */
const steady = (text: string) =>
  text
    .replace(/\d{8}-\d{9}-\w{8}|\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|\b[\da-f]{7,12}\b/g, "ID")
    .replace(/\d{4}-\d\d-\d\d([ T][\d:.]+Z?)?/g, "DATE")
    .replace(/ *\b[\d.,]+ m?s\b/g, " TIME")
    .replace(/ +$/gm, "")
    .trim();

/** A line of `…` stands for any lines. */
export function shows(shown: string, printed: string): boolean {
  const lines = steady(shown)
    .split("\n")
    .map((line) => (line === "…" ? "(?:.*\n)*" : `${line.replace(/[^\w\s]/g, "\\$&")}\n`));
  return new RegExp(`^${lines.join("")}$`).test(`${steady(printed)}\n`);
}

/** What a page should show now. Where only figures have changed, it keeps the lines that were chosen. */
function refreshed(shown: string, printed: string): string {
  const shape = (line: string) => steady(line).replace(/\d[\d.,]*/g, "0");
  const lines = printed.trim().split("\n");
  const chosen = shown.replace(/.+/g, (line) => lines.find((each) => shape(each) === shape(line)) ?? line);
  return shows(chosen, printed) ? chosen.trim() : printed.trim();
}

/** A home folder in which `riffle` is this file. */
export function homeWith(riffle?: string): string {
  const home = scratchFolder();
  writeFiles(home, { ".gitconfig": "[user]\nname = Test\nemail = test@example.com\n" });
  if (riffle) writeFiles(home, { ".bash_env": `riffle() { node ${JSON.stringify(riffle)} "$@"; }\n` });
  return home;
}

/** Runs blocks in bash, each in the folder and with the exports that the last one left. */
function shellOf({ home, cwd, env, onLine }: Reader) {
  const left = join(scratchFolder(), "left");
  let state = {
    ...process.env,
    ...{ HOME: home, XDG_DATA_HOME: "", XDG_CACHE_HOME: "", BASH_ENV: join(home, ".bash_env"), PWD: cwd },
    npm_config_userconfig: process.env.npm_config_userconfig ?? join(homedir(), ".npmrc"),
    npm_config_cache: process.env.npm_config_cache ?? join(homedir(), ".npm"),
    npm_config_prefix: home,
    PATH: [join(home, "bin"), process.env.PATH].join(delimiter),
    ...env,
  };
  return {
    write: (path: string, text: string) => writeFiles(state.PWD, { [path]: text }),
    async run(script: string, input: string): Promise<string> {
      // `set -e` would overlook a failure on the left of `&&`.
      const lines = script.trim().split("\n");
      const checked = lines.map((line) => `{ ${line}\n} || exit`).join("\n");
      const whole = `exec 2>&1; set -o pipefail\n${checked}\nnode -p 'JSON.stringify(process.env)' >${left}`;
      const child = spawn("bash", ["-c", whole], { cwd: state.PWD, env: state });
      child.stdin.on("error", () => {}).end(input);
      let printed = "";
      createInterface(child.stdout).on("line", (line) => {
        printed += `${line}\n`;
        onLine?.(line);
      });
      expect((await once(child, "close"))[0], script + printed).toBe(0);
      state = JSON.parse(readFileSync(left, "utf8"));
      return printed;
    },
  };
}

/**
 * Follows a page as its reader would, and returns all that was printed. An `sh` block is run and must succeed,
 * a `yaml` block is saved under the name in its first line, and a `text` block must show what the block before
 * it printed. `vitest -u` replaces one that does not.
 */
export async function follow(path: string, reader: Reader): Promise<string> {
  const shell = shellOf(reader);
  const names = Object.entries({ ...reader.names, "~": reader.home });
  const steps = new Map(Object.entries(reader.before ?? {}));
  let page = readFileSync(path, "utf8");
  const printed: string[] = [];

  for (const [block, language = "", text = ""] of [...page.matchAll(BLOCK)]) {
    if (language === "text") {
      const actual = names.reduce((all, [shown, real]) => all.replaceAll(real, shown), printed.at(-1)!);
      if (!shows(text, actual))
        page = page.replace(block, () => `\`\`\`text\n${refreshed(text, actual)}\n\`\`\``);
      continue;
    }
    let input = "";
    for (const [piece, step] of steps) {
      if (!text.includes(piece)) continue;
      steps.delete(piece);
      const typed = await step();
      if (typeof typed === "string") input = typed;
    }
    const own = names.reduce((all, [shown, real]) => all.replaceAll(shown, real), text);
    if (language === "sh") printed.push(await shell.run(own, input));
    else if (language === "yaml") shell.write(/^# (\S+)\n/.exec(own)![1]!, own);
    else printed.push(String(await reader.languages![language]!(own)));
  }
  expect([...steps.keys()], "steps for blocks that the page no longer has").toEqual([]);
  await expect(page).toMatchFileSnapshot(resolve(path));
  return printed.join("");
}
