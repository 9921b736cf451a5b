import {
  type Model,
  type ModelAnswer,
  type ModelRequest,
  type Models,
  textsOf,
} from "@riffle/engine/ports/model";

/** A defect that a scripted reviewer reports whenever the code that it is shown holds `quote`. */
export interface ScriptedDefect {
  quote: string;
  /** Any file by default. */
  path?: string;
  /** Only at this new-side line. */
  line?: number;
  /** `old` reports the quote on removed lines. */
  side?: "new" | "old";
  /** Whether a re-check finds it still there, given the re-check's whole prompt. By default: while the quote stands. */
  persists?(prompt: string): boolean;
  /** Any field of a reviewer's finding, such as `title`, `severity`, `category` or `replacement`. */
  [field: string]: unknown;
}

export function purposeOf(prompt: string): "verify" | "recheck" | "follow-up" | "find" {
  if (prompt.includes('"verdicts":[{"id",')) return "verify";
  if (prompt.includes('"rechecks":[{"id",')) return "recheck";
  return /Report only further findings\.|# Findings that could not be used/.test(prompt)
    ? "follow-up"
    : "find";
}

/** The text of a prompt's fenced section. */
export function sectionOf(prompt: string, heading: string): string {
  return new RegExp(`# ${heading}\\n<(data-\\w+)>\\n([\\s\\S]*?)\\n</\\1>`).exec(prompt)?.[2] ?? "";
}

/** Each listed line of the code under review. A removed line has the number of the line after it. */
export function listedLines(prompt: string) {
  const rows: { path: string; line: number; kind: "added" | "removed" | "context"; text: string }[] = [];
  let [path, line] = ["", 0];
  for (const text of sectionOf(prompt, "Code to review").split("\n")) {
    const heading = /^## (.*) \((?:added|modified|removed|renamed from .*)(?: symbolic link)?\)$/.exec(text);
    const row = /^(?:(\d+)(\+?)|-)(?: |$)(.*)/s.exec(text);
    if (heading) [path, line] = [heading[1]!, 0];
    else if (row) {
      line = row[1] ? Number(row[1]) : line;
      const kind = row[1] ? (row[2] ? "added" : "context") : "removed";
      rows.push({ path, line: row[1] ? line : line + 1, kind, text: row[3]! });
    }
  }
  return rows;
}

export function candidatesIn(prompt: string) {
  const rows = sectionOf(prompt, "Candidates").matchAll(
    /^## (C\d+) (.*?)(?::(\d+)(?: \(removed\))?| \(lines not known\)) \(\w+\) (.*)/gm,
  );
  return [...rows].map(([, id, path, line, title]) => ({
    id: id!,
    path: path!,
    line: Number(line),
    title: title!,
  }));
}

export function knownIn(prompt: string) {
  const rows = sectionOf(prompt, "Known findings").matchAll(
    /^(K\d+) (.*?) \((?:critical|major|minor|info)\) (.*) \([^()]*\)$/gm,
  );
  return [...rows].map(([, id, where, title]) => ({
    id: id!,
    title: title!,
    places: where!
      .split(", ")
      .map((place) => ({ path: place.replace(/:\d+$/, ""), line: Number(/\d+$/.exec(place)) })),
  }));
}

export function claim(fields: { path: string; quote: string; [field: string]: unknown }) {
  return {
    line: 0,
    title: `Defect in ${fields.quote.trim()}`,
    explanation: "The value is wrong.",
    impact: "Callers get a wrong result.",
    suggestion: "Use the right value.",
    severity: "major",
    category: "correctness",
    ...fields,
  };
}

/** The JSON that a model with perfect sight of these defects would answer, given a whole prompt's text. */
export function scriptedAnswer(prompt: string, defects: readonly ScriptedDefect[]): object {
  const purpose = purposeOf(prompt);
  if (purpose === "follow-up" && !prompt.includes("# Findings that could not be used"))
    return { findings: [] };
  if (purpose === "verify") {
    const verdicts = candidatesIn(prompt).map((candidate) => {
      const near = knownIn(prompt).filter(({ places }) =>
        places.some(({ path, line }) => path === candidate.path && Math.abs(line - candidate.line) <= 3),
      );
      // A known finding under another defect's title is that defect. Any other this near is this one, reworded.
      const isCurrent = (title: string) =>
        defects.some((defect) => claim({ path: "", ...defect }).title === title);
      // A candidate from before the script was reworded has no title to be told apart by.
      const isAnother = (title: string) => isCurrent(title) && isCurrent(candidate.title);
      const same =
        near.find(({ title }) => title === candidate.title) ?? near.find(({ title }) => !isAnother(title));
      return {
        id: candidate.id,
        reason: "It holds.",
        verdict: "keep",
        sameAs: same?.id ?? (near.length > 0 ? "none" : null),
      };
    });
    return { verdicts };
  }
  if (purpose === "recheck") {
    const blocks = sectionOf(prompt, "Findings")
      .split(/^## (?=F\d+ )/m)
      .slice(1);
    const rechecks = blocks.map((block) => {
      const [then = "", now = ""] = block.split(/^The file now.*$/m);
      const quoted = defects.filter(({ quote }) => then.includes(quote.split("\n")[0]!));
      const defect =
        quoted.find(({ title }) => typeof title === "string" && then.includes(title)) ?? quoted[0];
      const stands = !defect || now.includes(defect.quote.split("\n")[0]!) !== (defect.side === "old");
      const state = (defect?.persists?.(prompt) ?? stands) ? "present" : "fixed";
      return { id: /^F\d+/.exec(block)![0], reason: `The code shows that it is ${state}.`, state };
    });
    return { rechecks };
  }
  const rows = listedLines(prompt);
  const findings = defects.flatMap(({ persists: _, side, ...defect }) =>
    rows
      .filter(
        ({ kind, text }) =>
          (kind === "removed") === (side === "old") && text.includes(defect.quote.split("\n")[0]!),
      )
      .filter(({ path, line }) => (defect.path ?? path) === path && (defect.line ?? line) === line)
      .map(({ path, line }) => claim({ ...defect, path, line })),
  );
  return { summary: "The change edits some code.", findings, lookUps: [] };
}

type Script = (prompt: string, request: ModelRequest) => object | string | Promise<object | string>;

/** Models for tests of the engine alone. A script answers with JSON, raw text, `{ ending }`, or throws. */
export function scriptedModels(
  script: Script | readonly ScriptedDefect[],
): Models & { requests: ModelRequest[]; prompts: string[] } {
  const requests: ModelRequest[] = [];
  const prompts: string[] = [];
  const model: Model = {
    id: "scripted",
    name: "scripted",
    async ask(request) {
      const prompt = textsOf(request).join("\n\n");
      requests.push(request);
      prompts.push(prompt);
      const answer =
        typeof script === "function" ? await script(prompt, request) : scriptedAnswer(prompt, script);
      const text = typeof answer === "string" ? answer : JSON.stringify(answer);
      const ending =
        typeof answer === "object" && "ending" in answer
          ? (answer.ending as ModelAnswer["ending"])
          : "complete";
      return {
        text,
        ending,
        usage: {
          inputTokens: request.inputTokens,
          outputTokens: Math.ceil(text.length / 4),
          cachedTokens: 0,
          cacheWriteTokens: 0,
        },
      };
    },
  };
  return { main: model, verifier: model, requests, prompts };
}
