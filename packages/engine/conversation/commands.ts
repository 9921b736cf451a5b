import { closest, distance } from "fastest-levenshtein";
import { FeedbackType } from "../policy/memory.ts";
import { MAX_ENTRY_LENGTH } from "../policy/memory-entries.ts";
import { MAX_FOCUS } from "../review-request.ts";
import { type CommandLine, commandLines } from "./command-lines.ts";
import { type Reach, takeOptions } from "./command-options.ts";

export interface Dismiss extends Reach {
  name: "dismiss";
  fingerprint: string | undefined;
  feedbackType: FeedbackType;
  why: string;
}

export interface Remember extends Reach {
  name: "remember";
  convention: string;
}

export type Command =
  | { name: "pause" | "resume" | "help" }
  | { name: "review" | "full-review"; focus?: string }
  | { name: "ask" | "describe" | "override" | "forget"; text: string }
  | Dismiss
  | Remember
  | { name: "hint"; hint: string };

export const NAMES = [
  ...["review", "full review", "pause", "resume", "dismiss"],
  ...["remember", "forget", "ask", "describe", "override", "help"],
];

const NEEDS = {
  ask: "Put the question after it: `/riffle ask <question>`.",
  override: "An override needs a reason: `/riffle override <why>`.",
  forget: "Name the entry: `/riffle forget <id>`. Its id is in the reply that confirmed it.",
  remember: "Say what to remember: `/riffle remember <convention>`.",
};

const TYPE =
  /^`?(accepted[-_ ]risk|false[-_ ]positive|won['’]?t[-_ ]?fix|not[-_ ]relevant|duplicate)(?![\w-])`?[\s.,:;–—-]*/i;

const FILLER =
  /:[\w+-]+:|\b(please|pls|plz|again|now|this|it|the|my|pr|mr|changes?|once|more|thanks?|you|thx)\b/gi;

const hint = (text: string): Command => ({ name: "hint", hint: text });

function mistyped(line: string): Command {
  const [first = "", second = ""] = line.toLowerCase().split(/\s+/);
  const typed = distance(`${first} ${second}`, "full review") <= 3 ? "full review" : first.slice(0, 40);
  const nearest = closest(typed, NAMES);
  return distance(typed, nearest) <= Math.max(2, nearest.length / 3)
    ? hint(`Did you mean \`/riffle ${nearest}\`?`)
    : hint(
        "That is not a command. `/riffle help` lists them, and `/riffle ask <question>` takes a question.",
      );
}

function dismiss(line: string, below: string, reach: Reach): Command {
  if (reach.files) return hint("`dismiss` takes `--scope`, and no `--files`.");
  const [named = "", fingerprint] = /^`?([0-9a-f]{12,20})\b`?[\s,:]*/i.exec(line) ?? [];
  if (fingerprint && fingerprint.length !== 16) return hint("A fingerprint has 16 hexadecimal digits.");
  const rest = line.slice(named.length);
  const [typed = "", type] = TYPE.exec(rest) ?? [];
  const word = /^[a-z]+[-_][a-z]+/.exec(rest.toLowerCase())?.[0];
  const nearest = FeedbackType.parse(closest(type?.toLowerCase() ?? word ?? "", FeedbackType.options));
  if (!type && word && distance(word, nearest) <= 3)
    return hint(`Did you mean \`/riffle dismiss ${nearest}\`?`);
  return {
    ...reach,
    name: "dismiss",
    fingerprint: fingerprint?.toLowerCase(),
    feedbackType: type ? nearest : "wont_fix",
    why: `${rest.slice(typed.length)}\n${below}`.trim(),
  };
}

function remember(line: string, below: string, reach: Reach): Command {
  const convention = `${line}\n${below}`.trim();
  if (convention.length > MAX_ENTRY_LENGTH)
    return hint(
      `That is over ${MAX_ENTRY_LENGTH} characters. Shorten it, or put it in \`.riffle/rules.md\`.`,
    );
  return convention ? { ...reach, name: "remember", convention } : hint(NEEDS.remember);
}

/** A focus has every file read again, so mere politeness must not count as one. */
function review(name: "review" | "full-review", words: string): Command {
  const focus = words.replace(/^[\s.,:!?]*((--|[–—])focus\b[=\s]*)?/, "");
  if (focus.length > MAX_FOCUS) return hint(`A focus takes at most ${MAX_FOCUS} characters.`);
  return /\p{L}/u.test(focus.replace(FILLER, "")) ? { name, focus } : { name };
}

function parse({ prefix, line, below }: CommandLine, now: Date): Command {
  if (prefix.toLowerCase() !== "/riffle") return mistyped(line || "help");
  const full = /^(?:full[-_\s]+review|review\s+(?:--)?full)(?![\w-])(.*)/is.exec(line);
  if (full) return review("full-review", full[1] ?? "");
  const [, word = "", rest = ""] = /^(\S*?)[.,:!?]*(?:\s+(.*))?$/s.exec(line) ?? [];
  const name = word.toLowerCase() || "help";
  if (name === "review") return review(name, rest);
  if (name === "describe") return { name, text: `${rest}\n${below}`.trim() };
  if (name === "pause" || name === "resume" || name === "help") return { name };
  if (name === "ask" || name === "override" || name === "forget") {
    const text = name === "forget" ? /[^\s`]*[^\s`.,]/.exec(rest)?.[0] : `${rest}\n${below}`.trim();
    return text ? { name, text } : hint(NEEDS[name]);
  }
  if (name !== "dismiss" && name !== "remember") return mistyped(line);
  const options = takeOptions(rest, now);
  if ("hint" in options) return hint(options.hint);
  const { rest: words, ...reach } = options;
  return (name === "dismiss" ? dismiss : remember)(words, below, reach);
}

/** A comment's commands in order. An identity outlasts any edit that leaves the command's own line alone. */
export function parseCommands(body: string, now: Date): { command: Command; identity: string }[] {
  const commands = commandLines(body).map((written) => {
    const command = parse(written, now);
    const hasArguments = Object.keys(command).length > 1;
    return { command, identity: hasArguments ? `${command.name} ${written.line}` : command.name };
  });
  return [...new Map(commands.map((entry) => [entry.identity, entry])).values()];
}
