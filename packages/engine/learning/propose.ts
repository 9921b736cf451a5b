import * as z from "zod";
import { FENCE_RULE, fenced } from "../gateway/fence.ts";
import type { Gateway } from "../gateway/gateway.ts";
import type { Failure, Question } from "../gateway/question.ts";
import type { Policy } from "../policy/policy.ts";
import { globFault, globMatcher } from "../text/glob.ts";
import { clip, paragraphs } from "../text/lines.ts";
import { foldersAbove, isBelow } from "../text/paths.ts";
import type { Lesson } from "./lessons.ts";

export interface Proposal {
  text: string;
  /** Empty: every file. */
  applyTo: string[];
  threads: Lesson[];
}

export const LEAST_THREADS = 2;
const MAX_RULES = 8;
const THREADS_IN_A_CALL = 30;
const MAX_KNOWN_RULES_LENGTH = 24_000;

const SYSTEM = `You study a team's code reviews to find the conventions that it holds but has not written down. ${FENCE_RULE} Answer with one JSON object only.`;

const READ = `# Task
For each thread, state the standing preference of this team that it shows, in one sentence that would apply to other code: what to do, or what a reviewer should not report. Keep the names of the helpers, types and folders that it involves. Give null for a thread that only mends one bug or typo, asks a question, or makes a point that any reviewer anywhere would make.
Answer: {"threads":[{"id","preference":string|null}]}, one for every thread.`;

const PROPOSE = `# Task
Propose rules for this team's automatic reviewer: at most ${MAX_RULES}, the best supported first, and none if none is earned. A rule needs at least ${LEAST_THREADS} threads that show the same specific preference; a shared topic is not enough. Leave out what the team's rules already say, what other threads contradict, what a formatter settles, and general good practice.
text: one or two plain sentences that say what to report or not to report, with the team's reason if it gave one.
applyTo: globs from the repository's top, such as "src/api/**" or "*.sql", for the part of it that the threads show the rule to hold in; empty if it holds everywhere.
Answer: {"rules":[{"text","applyTo":[],"threads":["T1","T2"]}]}`;

const Readings = z.object({
  threads: z.array(z.object({ id: z.string(), preference: z.string().nullable() })),
});
const Rules = z.object({
  rules: z.array(z.object({ text: z.string(), applyTo: z.array(z.string()), threads: z.array(z.string()) })),
});

const idAt = (index: number) => `T${index + 1}`;
const heading = ({ path, change }: Lesson, index: number) =>
  `${idAt(index)} ${path} (change ${change ?? "unknown"})`;

function question<T>(schema: z.ZodType<T>, shape: z.ZodType, ...parts: string[]): Question<T> {
  return {
    purpose: "learn",
    system: SYSTEM,
    schema,
    shape,
    turns: [{ role: "user", text: paragraphs(...parts) }],
  };
}

/** Threads are read in batches, and compared only afterwards, so that a convention shows however thinly it is spread. */
export function readingQuestions(lessons: readonly Lesson[]) {
  return Array.from({ length: Math.ceil(lessons.length / THREADS_IN_A_CALL) }, (_, at) => {
    const batch = lessons.slice(at * THREADS_IN_A_CALL, (at + 1) * THREADS_IN_A_CALL);
    const schema = Readings.refine(
      ({ threads }) => batch.every((_, index) => threads.some(({ id }) => id === idAt(index))),
      `expected an entry for each of T1 to ${idAt(batch.length - 1)}`,
    );
    const text = batch.map((lesson, index) => `## ${heading(lesson, index)}\n${lesson.text}`).join("\n\n");
    return { batch, question: question(schema, Readings, fenced("Review threads", text), READ) };
  });
}

/** The model's globs stand if they are valid and cover the threads. Otherwise the threads' common folder does. */
function scopeOf(globs: string[], threads: readonly Lesson[]): string[] {
  const paths = threads.map(({ path }) => path).filter(Boolean);
  if (globs.length === 0 || (!globs.some(globFault) && paths.every(globMatcher(globs)))) return globs;
  const [folder] = foldersAbove(paths[0] ?? "")
    .filter((above) => paths.every((path) => isBelow(path, above)))
    .sort((a, b) => b.length - a.length);
  return folder ? [`/${folder.replace(/[[\]{}()!*?]/g, "\\$&")}/**`] : [];
}

/** `unfounded` counts the rules that cited too few threads. */
export async function proposeRules(
  lessons: readonly Lesson[],
  policy: Policy,
  gateway: Gateway,
  onRead: (threads: number) => void,
): Promise<{ rules: Proposal[]; unfounded: number } | Failure> {
  const replies = await Promise.all(
    readingQuestions(lessons).map(async ({ batch, question }) => {
      const reply = await gateway.ask(question);
      if ("value" in reply) onRead(batch.length);
      return { batch, reply };
    }),
  );
  const telling: { lesson: Lesson; preference: string }[] = [];
  for (const { batch, reply } of replies) {
    if ("failure" in reply) return reply;
    for (const [index, lesson] of batch.entries()) {
      const preference = reply.value.threads.find(({ id }) => id === idAt(index))?.preference?.trim();
      if (preference) telling.push({ lesson, preference });
    }
  }
  if (telling.length < LEAST_THREADS) return { rules: [], unfounded: 0 };

  const byId = new Map(telling.map(({ lesson }, index) => [idAt(index), lesson]));
  const known = [...policy.rules, ...policy.houseRules.files].map(({ text }) => text).join("\n\n");
  const rows = telling.map(
    ({ lesson, preference }, index) => `${heading(lesson, index)}: ${clip(preference, 400)}`,
  );
  const reply = await gateway.ask(
    question(
      Rules.refine(
        ({ rules }) => rules.every(({ text, threads }) => text.trim() && threads.every((id) => byId.has(id))),
        "expected each rule to have a text, and to cite only the ids that were given",
      ),
      Rules,
      fenced("The team's rules", clip(known, MAX_KNOWN_RULES_LENGTH)),
      fenced("What each thread shows", rows.join("\n")),
      PROPOSE,
    ),
  );
  if ("failure" in reply) return reply;
  const proposed = reply.value.rules.map(({ text, applyTo, threads: ids }) => {
    const threads = [...new Set(ids)].flatMap((id) => byId.get(id) ?? []);
    return { text, applyTo: scopeOf(applyTo, threads), threads };
  });
  const founded = proposed.filter(({ threads }) => threads.length >= LEAST_THREADS);
  return { rules: founded.slice(0, MAX_RULES), unfounded: proposed.length - founded.length };
}
