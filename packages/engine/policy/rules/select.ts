import type { GuidanceReport } from "../../artifact/plan.ts";
import { globMatcher } from "../../text/glob.ts";
import { groupBy, uniqueBy } from "../../text/group-by.ts";
import { paragraphs } from "../../text/lines.ts";
import { memoized } from "../../text/memoized.ts";
import { isBelow, pathFrom } from "../../text/paths.ts";
import { countTokens } from "../../text/tokens.ts";
import type { Rule } from "../policy.ts";
import { narrowness, relevance, wordsOf } from "../relevance.ts";

const RULE_TOKENS = 6000;

const PASSAGE_LENGTH = 800;
/** A rule file of this length or less is likely to be all about review, with every line meant. */
const SHORT_LENGTH = 2000;
const STANDING: Record<Rule["standing"], number> = { own: 1, reviewers: 0.7, agents: 0.4, authors: 0.1 };

const FOR_AUTHORS =
  "(Written for authors, and no team rule: use it to understand the code. Never report a departure from its style or conventions, only a defect.)";

const matcherOf = memoized((rule: Rule) => globMatcher(rule.applyTo), new WeakMap());

function appliesTo(rule: Rule, path: string): boolean {
  return (
    isBelow(path, rule.folder) &&
    !rule.except.some((folder) => isBelow(path, folder)) &&
    (rule.applyTo.length === 0 || matcherOf(rule)(pathFrom(rule.folder, path)))
  );
}

/** Such as "files in web/ that match *.tsx". */
export function describeScope({ folder, applyTo, except }: Rule): string {
  const limits = [
    folder && `in ${folder}/`,
    applyTo.length > 0 && `that match ${applyTo.join(", ")}`,
    except.length > 0 && `outside ${except.map((one) => `${one}/`).join(", ")}`,
  ].filter(Boolean);
  return limits.length > 0 ? `files ${limits.join(" ")}` : "every file";
}

interface Passage {
  /** The heading above it, where it does not start with one. */
  heading: string;
  text: string;
  words: Set<string>;
}

/** Cut at each heading, and in a long section between paragraphs or items, or failing that lines or words. */
const passagesOf = memoized(({ text }: Rule): Passage[] => {
  const passages: Omit<Passage, "words">[] = [];
  let [heading, isFenced] = ["", false];
  for (const line of text.match(/[^\n]{1,800}(?:[ \n]|$)|\n|[^\n]{1,800}/gu) ?? []) {
    const last = passages.at(-1);
    const isHeading = !isFenced && /^#{1,6} /.test(line);
    const isBreak = !isFenced && (/^(?:[-*+]|\d+\.) /.test(line) || last?.text.endsWith("\n\n"));
    const size = last?.text.length ?? 0;
    const isBare = last?.text.trim() === heading.trim();
    if (last && (isBare || !(isHeading || size > (isBreak ? PASSAGE_LENGTH / 2 : PASSAGE_LENGTH * 2))))
      last.text += line;
    else passages.push({ heading: isHeading ? "" : heading, text: line });
    if (isHeading) heading = line;
    if (/^\s*(?:```|~~~)/.test(line)) isFenced = !isFenced;
  }
  return passages.map((passage) => ({ ...passage, words: wordsOf(passage.heading + passage.text) }));
}, new WeakMap());

const tokensOf = memoized(({ text }: { text: string }) => countTokens(text), new WeakMap());

function preface(rule: Rule): string {
  const scope = describeScope(rule);
  return (
    (scope === "every file" ? "" : `(For ${scope} only.)\n`) +
    (rule.standing === "authors" ? `${FOR_AUTHORS}\n` : "")
  );
}

function allFit(rules: readonly Rule[]): boolean {
  let room = RULE_TOKENS;
  return rules.every((rule) => {
    room -= tokensOf(rule) + countTokens(preface(rule));
    return room >= 0;
  });
}

/** The passages that fill the budget best: by whose they are, how closely they are scoped, and what they speak of. */
function choosePassages(rules: readonly Rule[], paths: readonly string[], words: ReadonlySet<string>) {
  const all = rules.flatMap((rule) => {
    const isShort = rule.text.length <= SHORT_LENGTH && STANDING[rule.standing] > STANDING.agents;
    const aim = rule.folder ? 1 : narrowness(rule.applyTo, paths);
    const weight = STANDING[rule.standing] + aim + (isShort ? 1.5 : 0);
    return passagesOf(rule).map((passage) => ({ rule, passage, weight }));
  });
  const scores = relevance(
    all.map(({ passage }) => passage.words),
    words,
  );
  const ranked = all
    .map((entry, at) => ({ ...entry, score: entry.weight + 2 * (scores[at] ?? 0) }))
    .sort((a, b) => b.score - a.score);
  const chosen = new Set<Passage>();
  const started = new Set<Rule>();
  let room = RULE_TOKENS;
  for (const { rule, passage } of ranked) {
    // No text has as many as ten characters a token, and this spares counting most of what is left over.
    if (passage.text.length > room * 10) continue;
    const size =
      tokensOf(passage) + countTokens(`${started.has(rule) ? "" : preface(rule)}[…]\n${passage.heading}`);
    if (size > room) continue;
    room -= size;
    chosen.add(passage);
    started.add(rule);
  }
  return chosen;
}

function excerpt(rule: Rule, chosen: ReadonlySet<Passage>): string {
  const parts = passagesOf(rule).map((passage, at, all) => {
    if (!chosen.has(passage)) return "";
    const before = all[at - 1];
    return !before || chosen.has(before) ? passage.text : `[…]\n${passage.heading}${passage.text}`;
  });
  return parts.join("");
}

export interface SelectedRule {
  name: string;
  text: string;
  /** It informs the review, and no finding on style rests on it. */
  forAuthors: boolean;
}

/** The rules for these paths, one entry for each file. `words` gives the change's, and is called only if needed. */
export function selectRules(
  all: readonly Rule[],
  paths: readonly string[],
  words: () => ReadonlySet<string>,
): { texts: SelectedRule[]; lines: GuidanceReport["rules"] } {
  const isOnTopic = ({ topic }: Rule) => !topic || [...wordsOf(topic)].some((word) => words().has(word));
  const reach = new Map(all.map((rule) => [rule, paths.filter((path) => appliesTo(rule, path))]));
  const applying = all.filter(
    (rule) => (reach.get(rule)?.length || describeScope(rule) === "every file") && isOnTopic(rule),
  );
  // One tool's settings often point at the file that another reads by itself.
  const rules = uniqueBy(applying, (rule) => `${reach.get(rule)}\n${rule.text}`);
  const chosen = allFit(rules) ? undefined : choosePassages(rules, paths, words());

  const files = [...groupBy(rules, ({ path }) => path)].map(([path, own]) => {
    const parts = own.map((rule) => ({ rule, text: chosen ? excerpt(rule, chosen) : rule.text }));
    const kept = parts.filter(({ text }) => text);
    const isWhole = parts.every(({ rule, text }) => text === rule.text && !rule.truncated);
    const state = isWhole ? "used" : kept.length > 0 ? "truncated" : "omitted";
    const reason = isWhole
      ? `applies to ${[...new Set(own.map(describeScope))].join("; ")}`
      : `over the ${RULE_TOKENS} tokens for rules, which go to what concerns the change most`;
    const text = paragraphs(...kept.map(({ rule, text }) => preface(rule) + text));
    return {
      name: path,
      text,
      forAuthors: kept.every(({ rule }) => rule.standing === "authors"),
      line: { path, kind: "rule", state, reason } as const,
    };
  });
  return {
    texts: files.filter(({ text }) => text).map(({ line: _, ...rule }) => rule),
    lines: files.map(({ line }) => line),
  };
}
