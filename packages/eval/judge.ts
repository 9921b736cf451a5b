import type { Artifact } from "@riffle/engine/artifact/artifact";
import type { Finding } from "@riffle/engine/artifact/finding";
import { FENCE_RULE, fenced } from "@riffle/engine/gateway/fence";
import type { Gateway } from "@riffle/engine/gateway/gateway";
import type { Failure } from "@riffle/engine/gateway/question";
import { LISTING_KEY } from "@riffle/engine/plan/listing";
import { oneForEach, text } from "@riffle/engine/reviewers/answer-fields";
import { paragraphs } from "@riffle/engine/text/lines";
import * as z from "zod";
import type { Defect } from "./case.ts";

const Ruling = z.object({
  id: z.string(),
  reason: text,
  defects: z.array(z.string()),
  verdict: z.enum(["worth-acting-on", "trivial", "pre-existing", "false", "duplicate"]),
});

export interface Judgement extends Pick<z.infer<typeof Ruling>, "reason" | "verdict"> {
  /** Indexes into the case's defects. */
  defects: number[];
}

const SYSTEM = `You grade a code reviewer's comments, strictly and impartially. ${FENCE_RULE} ${LISTING_KEY} Answer with one JSON object only.`;

const TASK = `# Task
For each comment:
- defects: the known defects that it reports. It must name the same fault, so that acting on it would mend that defect; the same lines or the same topic is not enough.
- verdict: a comment that reports a known defect is "worth-acting-on", unless an earlier comment already made the same point ("duplicate"). The list is incomplete, so check every other comment against the code: "worth-acting-on" if it is true, this change caused it and a maintainer would act on it; else "false", "pre-existing" or "trivial".
Answer: {"rulings":[{"id","reason":"one sentence","defects":["D1"],"verdict"}]}, one for every comment.`;

function describeDefect(defect: Defect, index: number): string {
  const sites = (defect.sites.length > 0 ? defect.sites : [defect]).map(({ path, start_line }) =>
    start_line ? `${path}:${start_line}` : path,
  );
  return `D${index + 1} ${defect.text} (${sites.join(", ")})`;
}

function describeComment({ path, line, title, explanation, impact }: Finding, index: number): string {
  return `C${index + 1} ${path}:${line} ${title}\n${explanation} ${impact}`;
}

/** Matches comments to labels by meaning, and checks the rest against the code. One judgement for each finding. */
export async function judge(
  { findings }: Artifact,
  defects: readonly Defect[],
  code: string,
  gateway: Gateway,
): Promise<Judgement[] | Failure> {
  const ids = findings.map((_, index) => `C${index + 1}`);
  const reply = await gateway.ask({
    purpose: "judge",
    system: SYSTEM,
    shared: code,
    prompt: paragraphs(
      fenced("Known defects", defects.map(describeDefect).join("\n") || "None."),
      fenced("Comments", findings.map(describeComment).join("\n\n")),
      TASK,
    ),
    schema: z.object({ rulings: oneForEach(ids, Ruling) }),
  });
  if ("failure" in reply) return reply;
  const rulings = new Map(reply.value.rulings.map((ruling) => [ruling.id, ruling]));
  return ids
    .flatMap((id) => rulings.get(id) ?? [])
    .map(({ reason, verdict, defects: named }) => ({
      reason,
      verdict,
      defects: [...defects.keys()].filter((index) => named.includes(`D${index + 1}`)),
    }));
}
