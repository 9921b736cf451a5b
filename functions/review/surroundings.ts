import { messageOf } from "@riffle/engine/errors";
import type { Discussion } from "@riffle/engine/lifecycle/discussion";
import { isFromRiffle } from "@riffle/engine/lifecycle/marker";
import type { Policy } from "@riffle/engine/policy/policy";
import type { Attachment, Surroundings } from "@riffle/engine/ports/surroundings";
import type { ForgeChange, ForgeReader } from "@riffle/platforms/forge";
import { type IssueLink, isOpenTo } from "@riffle/platforms/surroundings";
import { openRelated, type RelatedSource } from "./related.ts";

const MAX_ISSUES = 5;
/** Each one's role takes a request. */
const MAX_COMMENTERS = 20;

const CLOSING =
  /\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?):? +(?:([\w./-]{0,200})#|https?:\/\/[^\s/]+\/([\w./-]{1,200}?)(?:\/-)?\/(?:issues|work_items)\/)(\d{1,9})\b/gi;
const NO_PROSE = /<!--[\s\S]*?(?:-->|$)|```[\s\S]*?(?:```|$)|`[^`\n]*`/g;

/** A forge links nothing on a change to another branch than the default, nor in a repository hidden from the token. */
function linksIn(description: string, own: string): IssueLink[] {
  return [...description.replace(NO_PROSE, "").matchAll(CLOSING)].map(([, short, long, number]) => ({
    repository: short || long || own,
    number: Number(number),
  }));
}

/** What cannot be read is a note, and the review goes on without it. */
async function noting(what: string, reading: Promise<Surroundings>): Promise<Surroundings> {
  return reading.catch((error: unknown) => ({
    notes: [`${what} could not be read: ${messageOf(error)}`],
    incomplete: true,
  }));
}

const joined = (parts: Surroundings[]): Surroundings => ({
  attachments: parts.flatMap(({ attachments = [] }) => attachments),
  repositories: parts.flatMap(({ repositories = [] }) => repositories),
  notes: [...new Set(parts.flatMap(({ notes = [] }) => notes))],
  incomplete: parts.some(({ incomplete }) => incomplete),
});

/** Notes name no issue that is withheld, since the change's readers may not know of it. */
async function readIssue(forge: ForgeReader, home: ForgeReader, number: number): Promise<Surroundings> {
  if (!isOpenTo(await home.audienceOf("issues"), await forge.audienceOf("changes")))
    return { notes: ["A linked issue was left out: not everyone who can read this change may see it."] };
  const issue = await home.readIssue(number);
  if (issue === "confidential") return { notes: ["A linked issue was left out: it is confidential."] };
  const name = `${home === forge ? "" : home.ref.path}#${number}`;
  return { attachments: issue ? [{ ...issue, kind: "issue", name }] : [] };
}

async function readIssues(forge: ForgeReader, change: ForgeChange, related: readonly ForgeReader[]) {
  const links = linksIn(change.description, forge.ref.path);
  const listed = await noting(
    "Linked issues",
    forge.listLinkedIssues(change.number).then((more) => {
      links.push(...more);
      return {};
    }),
  );
  const wanted = new Map<string, () => Promise<Surroundings>>();
  const notes: string[] = [];
  for (const { repository, number } of links) {
    const home = [forge, ...related].find(({ ref }) =>
      [ref.id, ref.path.toLowerCase()].includes(repository.toLowerCase()),
    );
    if (home) wanted.set(`${home.ref.id}#${number}`, () => readIssue(forge, home, number));
    else notes.push("A linked issue was left out: it is in no repository that this review may read.");
  }
  if (wanted.size > MAX_ISSUES) notes.push(`Only ${MAX_ISSUES} of ${wanted.size} linked issues were read.`);
  const read = [...wanted.values()].slice(0, MAX_ISSUES).map((issue) => noting("A linked issue", issue()));
  return joined([listed, { notes }, ...(await Promise.all(read))]);
}

/** What members raised: open threads first. An outsider's word is not passed on, so it can silence nothing. */
async function readComments(forge: ForgeReader, { threads, comments }: Discussion): Promise<Surroundings> {
  const remarks = [
    ...threads
      .toSorted((a, b) => Number(a.resolved) - Number(b.resolved))
      .filter(({ comments: [first] }) => first && !isFromRiffle(first))
      .flatMap(({ place, comments: said }) => said.map((comment) => ({ ...comment, place }))),
    ...comments.map((comment) => ({ ...comment, place: undefined })).reverse(),
  ].filter(
    (remark) => !isFromRiffle(remark) && !remark.author.isBot && !/^\s*\/riffle\b/im.test(remark.body),
  );
  const authors = [...new Map(remarks.map(({ author }) => [author.id, author])).values()].slice(
    0,
    MAX_COMMENTERS,
  );
  const roles = new Map(
    await Promise.all(authors.map(async (one) => [one.id, await forge.roleOf(one)] as const)),
  );
  const attachments = remarks
    .filter(({ author }) => (roles.get(author.id) ?? "outsider") !== "outsider")
    .map(
      ({ author, url, body, place }): Attachment => ({
        kind: "comment",
        name: author.login,
        url,
        text: body,
        path: place?.path,
        line: place?.line,
      }),
    );
  return { attachments };
}

/** All that surrounds a change on its forge, as far as the change's own readers may see it. It never fails. */
export async function readSurroundings(
  forge: ForgeReader,
  change: ForgeChange,
  policy: Policy,
  source: RelatedSource,
  discussion?: Discussion,
): Promise<Surroundings> {
  const related = openRelated(forge, policy, source);
  return joined(
    await Promise.all([
      related.then(({ readers }) => readIssues(forge, change, readers)),
      discussion ? noting("People's comments", readComments(forge, discussion)) : {},
      noting("CI results", forge.readCi(change)),
      related,
    ]),
  );
}
