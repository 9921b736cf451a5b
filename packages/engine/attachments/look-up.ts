import { stripVTControlCharacters } from "node:util";
import { RE2JS } from "re2js";
import { answerLookUps, type LookUp } from "../context/look-up.ts";
import { formatSnippets } from "../context/snippet.ts";
import { messageOf } from "../errors.ts";
import type { Redactor } from "../redaction/redactor.ts";
import { clip, paragraphs } from "../text/lines.ts";
import { memoized } from "../text/memoized.ts";
import { estimateTokens } from "../text/tokens.ts";
import type { Attachments } from "./attach.ts";

type Asked = Omit<LookUp, "kind"> & { kind: string };

/** Starts the path of a look-up in a job's log. */
export const LOG_PREFIX = "ci:";

/** What a runner adds: the time that starts a line, and the marks of a folded section. */
const RUNNER_MARKS =
  /^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z (?:[\da-f]{2}[OE][ +])?|section_(?:start|end):\d+:\S*/gm;
const TROUBLE = /error|\bfail|panic|exception|traceback|fatal|assert|[✗✕×]/i;
const MAX_LINE_LENGTH = 300;
const LAST_LINES = 40;
const [LINES_BEFORE, LINES_AFTER] = [3, 8];

/** Colours and time stamps would hide a secret from the masking, so they go first. */
const plainLog = memoized(
  async (read: () => Promise<string>) =>
    stripVTControlCharacters(await read())
      .replace(/\r(?!\n)/g, "")
      .replace(RUNNER_MARKS, ""),
  new WeakMap(),
);

/** A model may ask for a pattern or for plain text. RE2 runs any pattern in linear time. */
function matcherOf(query: string | null): (line: string) => boolean {
  if (!query) return (line) => TROUBLE.test(line);
  const holds = (line: string) => line.toLowerCase().includes(query.toLowerCase());
  try {
    const pattern = RE2JS.compile(query, RE2JS.CASE_INSENSITIVE);
    return (line) => holds(line) || pattern.matcher(line.slice(0, MAX_LINE_LENGTH)).find();
  } catch {
    return holds;
  }
}

/** The lines asked for; or those around the last matches, and then the log's end. */
function excerpt(log: string, { query, startLine, endLine }: Asked, maxTokens: number): string {
  const lines = log.trimEnd().split(/\r?\n/);
  const all = [...lines.keys()];
  const isHit = matcherOf(query);
  const hits = all.filter((at) => isHit(lines[at] ?? "")).reverse();
  const around = hits.flatMap((at) => [at, ...all.slice(Math.max(0, at - LINES_BEFORE), at + LINES_AFTER)]);
  const wanted = startLine
    ? all.slice(startLine - 1, endLine ?? undefined)
    : query
      ? around
      : [...around, ...all.slice(-LAST_LINES).reverse()];
  const rows = new Map<number, string>();
  let left = maxTokens;
  for (const at of new Set(wanted)) {
    const row = `${at + 1} ${clip(lines[at] ?? "", MAX_LINE_LENGTH)}`;
    left -= estimateTokens(row) + 1;
    if (left < 0) break;
    rows.set(at, row);
  }
  return [`${rows.size} of ${lines.length} lines`, ...all.flatMap((at) => rows.get(at) ?? [])].join("\n");
}

async function fromLog(asked: Asked, attachments: Attachments, { mask }: Redactor, maxTokens: number) {
  const jobs = attachments.items.filter(({ readLog }) => readLog);
  const named = asked.path?.trim().slice(LOG_PREFIX.length).trim();
  const job = jobs.find(({ name }) => name === named) ?? (jobs.length === 1 ? jobs[0] : undefined);
  if (!job?.readLog) return `No such log. There is: ${jobs.map(({ name }) => name).join(", ") || "none"}.`;
  try {
    const text = excerpt(mask(await plainLog(job.readLog)), asked, maxTokens);
    attachments.records.push({ ...job, kind: "log", tokens: estimateTokens(text), state: "looked-up" });
    return `The log of ${job.name}: ${text}`;
  } catch (error) {
    const note = mask(`The log of ${job.name} was not read: ${messageOf(error)}`);
    attachments.notes.push(note);
    return note;
  }
}

/** Answers a look-up in a job's log or in another repository. Nothing, if it is about the repository itself. */
export async function lookUpOutside(
  asked: Asked,
  attachments: Attachments,
  redactor: Redactor,
  maxTokens: number,
): Promise<string | undefined> {
  const written = asked.path?.trim() ?? "";
  if (written.startsWith(LOG_PREFIX)) return fromLog(asked, attachments, redactor, maxTokens);
  const other = attachments.repositories.find(({ name }) => written.startsWith(`${name}:`));
  if (!other) return undefined;
  const kind = (["read", "definition", "usages", "search"] as const).find((known) => known === asked.kind);
  if (!kind) return "Another repository has no history here.";
  const lookUps = [{ ...asked, kind, path: written.slice(other.name.length + 1) }];
  const found = await other.read((index) =>
    answerLookUps({ ...index, lookUps, shown: new Map(), maxTokens }),
  );
  if (!found) return "The repository could not be read, which proves nothing.";
  const snippets = found.snippets.map((snippet) => ({
    ...snippet,
    path: redactor.mask(`${other.name}:${snippet.path}`),
  }));
  for (const { path: name, tokens } of snippets)
    attachments.records.push({ kind: "usage", name, tokens, state: "looked-up" });
  return paragraphs(formatSnippets(snippets), ...found.notes);
}
