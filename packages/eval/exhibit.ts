import type { Artifact } from "@riffle/engine/artifact/artifact";
import { fenced } from "@riffle/engine/gateway/fence";
import { fileTable } from "@riffle/engine/plan/file-table";
import { listFile, printRange } from "@riffle/engine/plan/listing";
import { triage } from "@riffle/engine/plan/triage";
import type { Run } from "@riffle/engine/run/run";
import { paragraphs } from "@riffle/engine/text/lines";

const LINES_AROUND = 80;

/** The code that the judge reads: the change, wide around each comment, and all that the reviewer retrieved. */
export async function exhibitFor(
  { findings, context }: Artifact,
  { code, policy }: Pick<Run, "code" | "policy">,
): Promise<string> {
  const around = findings.map(({ path, line, endLine }) => ({
    path,
    startLine: line - LINES_AROUND,
    endLine: endLine + LINES_AROUND,
  }));
  const related = [...context, ...around.filter(({ path }) => !code.file(path))];
  await code.load(related.map(({ path }) => path));
  const listings = triage(code, policy).reviewable.map(
    (file) =>
      listFile(
        code,
        file,
        around.filter(({ path }) => path === file.path),
      ).text,
  );
  const cited = policy.rules.filter(({ path }) => findings.some(({ rule }) => rule === path));
  return paragraphs(
    fenced("The team's rules", cited.map(({ text }) => text).join("\n\n")),
    fenced("The change", `${code.change.title}\n\n${fileTable(code.change.files)}`),
    fenced("Its code", listings.join("\n\n")),
    fenced(
      "Related code",
      related.map((range) => `## ${range.path}\n${printRange(code.lines(range.path), range)}`).join("\n"),
    ),
  );
}
