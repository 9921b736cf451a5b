import * as z from "zod";
import { lookUpOutside } from "../attachments/look-up.ts";
import { fileTable } from "../code/file-table.ts";
import { listFile, printRange } from "../code/listing.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { answerLookUps } from "../context/look-up.ts";
import type { Shown } from "../context/selection.ts";
import { formatSnippets, type Snippet } from "../context/snippet.ts";
import { fenced } from "../gateway/fence.ts";
import { clip, paragraphs } from "../text/lines.ts";
import { isBelow, joinPath } from "../text/paths.ts";
import { estimateTokens } from "../text/tokens.ts";
import { LineNumber, Words, wordAmong } from "./fields.ts";

const KINDS = ["read", "definition", "usages", "search", "before", "log", "diff"] as const;

const KIND_WORDS: Record<LookUp["kind"], string> = {
  read: "",
  definition: "the definition of ",
  usages: "usages of ",
  search: "matches of ",
  before: "the old ",
  log: "the history of ",
  diff: "the diff of ",
};

export const LookUpShape = z.object({
  kind: z.enum(KINDS),
  path: z.string().nullable(),
  query: z.string().nullable(),
  startLine: z.number().nullable(),
  endLine: z.number().nullable(),
});
type LookUp = z.infer<typeof LookUpShape>;

const MAX_LOOK_UPS = 12;
const COMMITS_IN_LOG = 5;

export const LOOK_UP_KEY = `lookUps: [{"kind","path","query","startLine","endLine"}], null where unused. Kinds: read (path, lines), definition or usages (query: a name), search (query: text or a regular expression; path narrows it), before (path, lines: the file before this change), log (path: its recent commits), diff (path: another changed file or folder).`;

const Asked = z.object({
  kind: Words,
  path: Words,
  query: Words,
  startLine: LineNumber,
  endLine: LineNumber,
});

function readLookUp(entry: unknown): LookUp | undefined {
  const asked = Asked.safeParse(entry).data;
  const kind = wordAmong(KINDS, asked?.kind);
  return asked && kind && { ...asked, kind, path: asked.path || null, query: asked.query || null };
}

/** Such as "usages of computeFee" or "src/cart.ts:10-40". */
export function describeLookUps(entries: readonly unknown[]): string[] {
  return entries.slice(0, MAX_LOOK_UPS).flatMap((entry) => {
    const { kind, path, query, startLine, endLine } = readLookUp(entry) ?? {};
    const place = path && path + (startLine ? `:${startLine}-${endLine ?? ""}` : "");
    const subject = [query, place].filter(Boolean).join(" in ");
    return kind ? clip(`${KIND_WORDS[kind]}${subject}`, 200) : [];
  });
}

/** Only the merge base and its ancestors are asked: a later commit could hold the answer. */
async function fromHistory(
  { kind, startLine, endLine }: LookUp,
  path: string,
  code: MaskedCode,
): Promise<string> {
  const file = code.file(path);
  const oldPath = file?.oldPath ?? path;
  if (code.isDenied(path)) return "It is on the deny list.";
  if (kind === "diff") {
    const below = code.change.files.filter((other) => isBelow(other.path, path));
    return file ? listFile(code, file).text : fileTable(below) || "The change does not touch it.";
  }
  if (kind === "log") {
    const commits = await code.repository.commitsTouching(code.change.base, oldPath, COMMITS_IN_LOG);
    const rows = commits.map(({ id, date, message }) => {
      const text = clip(code.redactor.mask(message).replace(/\s+/g, " "), 300);
      return `${id.slice(0, 7)} ${date.slice(0, 10)} ${text}`;
    });
    return rows.join("\n") || "No earlier commit touched it.";
  }
  const lines = file ? code.lines(path, "old") : [];
  if (lines.length === 0) return file ? "It is new, or no text." : "The change does not touch it: use read.";
  return printRange(lines, { startLine: startLine ?? 1, endLine: endLine ?? lines.length });
}

export interface LookedUp {
  text: string;
  snippets: Snippet[];
  tokens: number;
}

/** Answers what a model asked for, within `maxTokens`, and tells it of whatever was not run or not shown. */
export async function lookUp(
  entries: readonly unknown[],
  code: MaskedCode,
  shown: Shown,
  maxTokens: number,
): Promise<LookedUp> {
  const distinct = [...new Map(entries.map((entry) => [JSON.stringify(entry), entry])).values()];
  const refused = distinct.flatMap((entry, index) => {
    const why =
      index >= MAX_LOOK_UPS
        ? `a round has ${MAX_LOOK_UPS} look-ups`
        : !readLookUp(entry) && "it has no known kind";
    return why ? [`Not run, since ${why}: ${clip(JSON.stringify(entry), 150)}`] : [];
  });
  const wanted = distinct.slice(0, MAX_LOOK_UPS).flatMap((entry) => readLookUp(entry) ?? []);
  const past: string[] = [];
  const present = [];
  for (const { kind, ...asked } of wanted) {
    const rest = { ...asked, path: asked.path && code.paths.real(asked.path) };
    const room = maxTokens / wanted.length;
    const outside = await lookUpOutside({ kind, ...rest }, code.attachments, code.redactor, room);
    if (outside !== undefined) past.push(outside);
    else if (kind !== "before" && kind !== "log" && kind !== "diff") present.push({ kind, ...rest });
    else {
      const path = joinPath(rest.path?.trim() ?? "");
      const answer = await fromHistory({ kind, ...rest }, path, code);
      const share = Math.floor((answer.length * room) / estimateTokens(answer));
      past.push(
        `## ${kind} ${path}\n${answer.length > share ? `${answer.slice(0, share)}\n[cut for room]` : answer}`,
      );
    }
  }
  const { snippets, notes } = await answerLookUps({
    snapshot: code.snapshot,
    lookUps: present,
    shown,
    maxTokens: maxTokens - estimateTokens(past.join("")),
    mask: code.redactor.mask,
  });
  const text = fenced(
    "Looked up",
    paragraphs(formatSnippets(snippets), ...past, [...notes, ...refused].join("\n")),
  );
  return { text, snippets, tokens: estimateTokens(text) };
}
