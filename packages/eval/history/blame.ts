/** A commit message's pointer to an earlier change. */
export type Reference =
  | { kind: "commit"; id: string; repository: string | undefined }
  | { kind: "request"; number: string; repository: string | undefined }
  | { kind: "title"; title: string };

export interface Blame {
  reference: Reference;
  /** `closes`: "Fixes #12" blames 12 only if it is a merged change, and mostly it is an issue. */
  how: "blames" | "reverts" | "closes";
  /** The part of the message that says so. */
  words: string;
}

/** `!12` is a merge request on GitLab, where `#12` can only be an issue. */
const REFERENCE = new RegExp(
  [
    String.raw`https?://[^\s/]+/(?<site>\S+?)(?:/-)?/(?:(?<page>pull|issues|pull-requests|merge_requests)/(?<linked>\d+)|commits?/(?<linkedId>[0-9a-f]{7,64}))[\w/#=?-]*`,
    String.raw`(?<![\w/&.-])(?<repo>[\w.-]+/[\w.-]+)?(?<sign>[#!]|gh-|(?:PR|MR|pull request) ?)(?<number>\d+)\b`,
    String.raw`(?<![\w/#.=-])(?:(?<idRepo>[\w.-]+/[\w.-]+)@)?(?<id>[0-9a-f]{7,64})(?![\w/-])`,
    "https?://\\S+",
  ].join("|"),
  "gi",
);

const pattern = (...parts: string[]) => new RegExp(parts.join(""), "i");
const anyOf = (words: string) => `(?:${words.trim().split(/\s+/).join("|").replaceAll("_", "[ -]?")})`;

const HARM =
  anyOf(`regress(?:ions?(?!_tests?)|ed|es) broken? breakages? (?:re_)?introduced caused culprit bisect\\w*
  fallout oversight mistake\\w* accident\\w* inadvertent\\w* unintend\\w* unintention\\w* erroneous\\w* incorrectly wrongly
  missed overlooked forgot\\w* lost botched bugs? crash\\w* leaks? typos? side_effects? stopped_working
  start(?:ed|s)_(?:to_)?(?:fail|happen|crash)\\w* no_longer fail(?:s|ed|ing|ures?)`);
const LINK = anyOf("in by from since with of after during via at due_to when to(?<=bisect\\w*_to)");
/** What stands between "regression from" and the reference itself. */
const NAMING = `(?:[\\s:(\\[]|\\b${anyOf(`the a my our this that recent previous earlier last commits? prs? mrs? pull_requests?
  merge_requests? changes? changeset rev(?:ision)? issue ticket (?:fix|patch|changes?|work|refactor\\w*|merge)_(?:for|in|of|from)`)}\\b)*$`;
const SOME_WORDS = String.raw`(?:[\s,:-]+[^\s,:]+){0,10}?[\s,:(-]+`;

const BLAMED_BEFORE = pattern(`\\b${HARM}\\b(?:${SOME_WORDS}${LINK}\\b|(?: is| was)?)`, NAMING);
const BLAMED_AFTER = pattern(
  String.raw`^[)\]]?,?(?: \([^)]*\)+| "[^"]*")?(?:,? (?:which|that|this|we|I|it|has|had|have|also|seems to|appears to|\w+ly))* `,
  anyOf(`(?:re_)?introduc(?:ed|es) broken? breaks regress\\w+ caus(?:ed|es) forgot missed overlooked accidentally
    inadvertently unintentionally mistakenly incorrectly wrongly erroneously failed_to did_not didn't
    (?:is|was)_(?:the_culprit|wrong|incorrect|incomplete|buggy|broken) (?:had|has|contained)_an?_(?:bug|typo|mistake)`),
  "\\b",
);
/** As in "#12 changed the parser and so caused a crash". */
const BLAMED_LATER =
  /^[^#]*\b(?:(?:introduc|caus)(?:ed|ing) (?:an?|the|this|some) (?:\w+ ){0,2}(?:bug|regression|crash|leak)|(?:and|but|which) (?:also |that |it )?(?:broke|regressed)|but (?:also )?introduced)/i;
const REVERTED = pattern(
  `\\b${anyOf("revert(?:s|ed|ing)? back(?:s|ed)?_out undo(?:es)? roll(?:s|ed)?_back")}(?: (?:\\w+ ){0,3}(?:of|from|in))?`,
  NAMING,
);
const FIXED = pattern("\\bfix(?:es|ed|[ -]?up)?(?: for| to| of)?", NAMING);
/** These name the report or the cure, not the cause. */
const INNOCENT = pattern(
  `\\b${anyOf(`see(?:_also)? refs? references? clos(?:es?|ed) resolv(?:es?|ed) fix(?:es|ed)? related(?:_to)? similar_to same_as like
    (?<!(?:introduced|broken|regressed)_as_)part_of as_in cherry_pick\\w*_(?:of|from) pr_url
    (?:reported|described|discussed|discussion|mentioned|found|noted|noticed|seen|shown|spotted|discovered|tracked|raised|suggested|fixed|resolved|addressed|reverted|comments?|tests?)_(?:in|by|at|on|for|from)`)}`,
  NAMING,
);

/** Mere provenance, which is blame only in a message that mends something. */
const TRACED_BEFORE = pattern(
  `(?:\\b${anyOf("added changed removed moved made dropped refactor\\w* changes?")} ${LINK}|\\b(?:since|after|as of)|^\\W*(?:in|with))\\b`,
  NAMING,
);
const TRACED_AFTER =
  /^[)\]]?,?(?: \([^)]*\)+)?(?: we| I| which)? (?:added|changed|removed|moved|made|replaced|switched|started)\b/i;
const MENDS = /\b(?:fix\w*|bug|crash\w*|restore|correct|unbreak|repair)\b/i;
const ADMITS_REGRESSION = /\b(?:regress(?:ed|ions?(?![ -](?:test|case|coverage)))|broke)\b/i;

const SENTENCE_END = /[.!?;](?:\s|$)|\n/;
const LIST_JOINT = /^[\s,&/]*(?:and|or)?\s*(?:commit |PR )?$/i;
/** As in "caused by and reported in #12". */
const SECOND_VERB = /(?<= (?:by|in)) and \w+ (?:by|in) $/;
const REVERT_SUBJECT = /^(?:[\w(),/!-]+: )?revert\b(?:\([^)]*\))?!?[:,]? ?/i;
const OWN_NUMBER = / \([#!]\d+\)$/;
/** As in "This reverts the following commits:", with one on each line below. */
const REVERTED_LIST = /\breverts? (?:\w+ ){0,3}commits:?\s*\n((?:[\s*-]*[0-9a-f]{7,64}\b.*(?:\n|$))+)/gi;
/** `git log --format=reference` and the kernel's style put a commit's title after its id. */
const QUOTED_TITLE = /(?<=\b[0-9a-f]{7,64})\s\((?:"[^"]{1,200}"|[^"]{1,200}?,\s\d{4}-\d\d-\d\d)\)/g;
const REACH = 160;

/** Wrapped lines are joined. Each paragraph, bullet and trailer is left on a line of its own. */
function prose(message: string): string {
  return message
    .replace(/<!--(?:(?!<!--).)*?-->|<details>(?:(?!<details>).)*?<\/details>|```.*?```/gs, "\n\n")
    .replace(/\[[^\]\n]{0,200}\]\((https?:[^)\s]+)\)/g, "$1")
    .replace(/[`\r]|\*\*/g, "")
    .replace(QUOTED_TITLE, "")
    .replace(/(?<!\n)\n(?!\n|\s*[*-] |[A-Z][\w-]*: |(?:Fixes|Closes|Resolves|Refs?|See|Follow-up) )/g, " ")
    .replace(/[ \t]+/g, " ");
}

function referenceOf(found: Record<string, string | undefined>): Reference | undefined {
  const { site, page, linked, linkedId, repo, sign, number, idRepo, id } = found;
  const repository = (site ?? repo ?? idRepo)?.toLowerCase();
  const commit = linkedId ?? id;
  if (commit) return { kind: "commit", id: commit.toLowerCase(), repository };
  const digits = linked ?? number;
  const mark = page === "merge_requests" || /^(?:!|MR)/i.test(sign ?? "") ? "!" : "#";
  return digits ? { kind: "request", number: mark + digits, repository } : undefined;
}

export const isRevert = (subject: string) => REVERT_SUBJECT.test(subject);

/** What a revert's subject repeats of the change that it takes back: its title, quoted or not, and its number. */
function revertedBy(subject: string): { references: Reference[]; isQuoted: boolean } {
  if (!isRevert(subject)) return { references: [], isQuoted: false };
  const rest = subject.replace(REVERT_SUBJECT, "");
  const quoted = /^["“](.+)["”]/.exec(rest)?.[1];
  const titles = new Set(quoted ? [quoted] : [rest, rest.replace(OWN_NUMBER, "")]);
  // The last number may be the revert's own, which names no earlier change and so blames nothing.
  const numbers = new Set([...titles].flatMap((title) => /\(([#!]\d+)\)$/.exec(title)?.[1] ?? []));
  const references = [
    ...[...titles].map((title): Reference => ({ kind: "title", title })),
    ...[...numbers].map((number): Reference => ({ kind: "request", number, repository: undefined })),
  ];
  return { references, isQuoted: quoted !== undefined };
}

/** The repositories that a message links to, each once, as `owner/name`. */
export function linkedRepositories(message: string): string[] {
  if (!message.includes("://")) return [];
  const sites = [...message.matchAll(REFERENCE)].flatMap(({ groups }) => groups?.site?.toLowerCase() ?? []);
  return [...new Set(sites)];
}

/** The earlier changes that a commit message holds responsible for something, or takes back. */
export function blamesIn(message: string): Blame[] {
  const [subject = ""] = message.split("\n", 1);
  const { references, isQuoted } = revertedBy(subject);
  for (const [, list = ""] of message.matchAll(REVERTED_LIST))
    for (const [, id = ""] of list.matchAll(/^[\s*-]*(\w+)/gm))
      references.push({ kind: "commit", id: id.toLowerCase(), repository: undefined });
  const blames = references.map((reference): Blame => ({ reference, how: "reverts", words: subject }));
  // A revert's title quotes another commit's words, and a squashed title ends in its own number.
  const text = prose((isQuoted ? "" : subject.replace(OWN_NUMBER, "")) + message.slice(subject.length));
  const [mends, admits] = [MENDS.test(subject), ADMITS_REGRESSION.test(text)];

  function howOf(before: string, after: string, { kind }: Reference): Blame["how"] | undefined {
    if (REVERTED.test(before)) return "reverts";
    if (BLAMED_AFTER.test(after) && !FIXED.test(before)) return "blames";
    if (INNOCENT.test(before) && !/\b(?:by|from|in|since) (?:the|my|our) fix for\W*$/i.test(before))
      return FIXED.test(before) ? (kind === "commit" ? "blames" : "closes") : undefined;
    const isTraced = mends && (TRACED_BEFORE.test(before) || TRACED_AFTER.test(after));
    if (isTraced || BLAMED_BEFORE.test(before) || BLAMED_LATER.test(after)) return "blames";
    return admits || FIXED.test(before) ? (kind === "commit" ? "blames" : "closes") : undefined;
  }

  let last: { end: number; how: Blame["how"] | undefined } | undefined;
  for (const { 0: name, index, groups = {} } of text.matchAll(REFERENCE)) {
    const reference = referenceOf(groups);
    if (!reference) continue;
    const end = index + name.length;
    const before =
      text
        .slice(Math.max(0, index - REACH), index)
        .split(SENTENCE_END)
        .at(-1) ?? "";
    const [after = ""] = text.slice(end, end + REACH).split(SENTENCE_END, 1);
    const continuesList =
      last && index - last.end < 16 && LIST_JOINT.test(text.slice(last.end, index).replace("\n", "."));
    const how = continuesList ? last?.how : howOf(before.replace(SECOND_VERB, " "), after, reference);
    if (how) blames.push({ reference, how, words: (before + name + after).trim() });
    last = { end, how };
  }
  return blames;
}
