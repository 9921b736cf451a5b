import type { Finding } from "@riffle/engine/artifact/finding";
import { showEvidence } from "@riffle/engine/attachments/show";
import { fileType } from "@riffle/engine/change/file-type";
import { loadChange } from "@riffle/engine/change/load";
import { fileTable } from "@riffle/engine/code/file-table";
import { listFile, printRange } from "@riffle/engine/code/listing";
import { MaskedCode } from "@riffle/engine/code/masked-code";
import { fenced } from "@riffle/engine/gateway/fence";
import { triage } from "@riffle/engine/plan/triage";
import type { Policy } from "@riffle/engine/policy/policy";
import { clip, type LineRange, paragraphs } from "@riffle/engine/text/lines";
import { diffCommits } from "@riffle/platforms/git/diff";

type Range = LineRange & { path: string };
type Material = { code: MaskedCode; policy: Policy };

const LINES_AROUND = 80;
/** In characters. A fix can be one line of a rewrite, and the judge's context has an end. */
const FIXES_ROOM = 80_000;
const CHANGE_ROOM = 240_000;

/** Code comes before tests and docs, and `first` before other files, so that they survive a cut. */
async function listingOf({ code, policy }: Material, first: readonly string[], around: readonly Range[]) {
  const rank = (path: string) =>
    2 * Number(["docs", "test"].includes(fileType(path))) + Number(!first.includes(path));
  return (await triage(code, policy)).reviewable
    .toSorted((a, b) => rank(a.path) - rank(b.path))
    .map(
      (file) =>
        listFile(
          code,
          file,
          around.filter(({ path }) => path === file.path),
        ).text,
    )
    .join("\n\n");
}

/** A later commit as the judge reads it, masked like the change itself. */
export interface FixExhibit {
  commit: string;
  message: string;
  paths: string[];
  listing: string;
}

export function readFixes(
  folder: string,
  commits: readonly string[],
  material: Material,
): Promise<FixExhibit[]> {
  const { policy } = material;
  const { redactor, repository, snapshot, change } = material.code;
  const changed = change.files.map(({ path }) => path);
  return Promise.all(
    commits.map(async (commit) => {
      const diff = await diffCommits(folder, `${commit}^`, commit);
      const code = new MaskedCode(await loadChange(diff, repository), snapshot, repository, redactor);
      return {
        commit,
        message: clip(redactor.mask(diff.commitMessages.join("\n\n")), FIXES_ROOM / 10),
        paths: diff.files.map(({ path }) => path),
        listing: clip(
          await listingOf({ code, policy }, changed, []),
          Math.floor(FIXES_ROOM / commits.length),
        ),
      };
    }),
  );
}

/** The code that the judge reads: the change, wide around each comment, related code and the later fixes. */
export async function exhibitFor(
  material: Material,
  fixes: readonly FixExhibit[],
  findings: readonly Finding[] = [],
  context: readonly Range[] = [],
): Promise<string> {
  const { code, policy } = material;
  const around = findings.map(({ path, line, endLine }) => ({
    path,
    startLine: line - LINES_AROUND,
    endLine: endLine + LINES_AROUND,
  }));
  const related = [...context, ...around.filter(({ path }) => !code.file(path))];
  await code.load(related.map(({ path }) => path));
  const first = [...findings.map(({ path }) => path), ...fixes.flatMap(({ paths }) => paths)];
  const cited = policy.rules.filter(({ path }) => findings.some(({ rule }) => rule === path));
  return paragraphs(
    fenced("The team's rules", cited.map(({ text }) => text).join("\n\n")),
    fenced("The change", `${code.change.title}\n\n${fileTable(code.change.files)}`),
    showEvidence(code.attachments),
    fenced("Its code", clip(await listingOf(material, first, around), CHANGE_ROOM)),
    fenced(
      "Related code",
      related.map((range) => `## ${range.path}\n${printRange(code.lines(range.path), range)}`).join("\n"),
    ),
    ...fixes.map(({ message, listing }, index) =>
      fenced(`Later commit F${index + 1}`, paragraphs(message, listing)),
    ),
  );
}
