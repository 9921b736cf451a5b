import type { Finding } from "@riffle/engine/artifact/finding";
import { LISTING_KEY } from "@riffle/engine/code/listing";
import { openCode } from "@riffle/engine/code/open";
import { FENCE_RULE, fenced } from "@riffle/engine/gateway/fence";
import { Gateway } from "@riffle/engine/gateway/gateway";
import type { Failure } from "@riffle/engine/gateway/question";
import { Entries } from "@riffle/engine/inquiry/fields";
import { inquire } from "@riffle/engine/inquiry/inquire";
import { LOOK_UP_KEY, LookUpShape } from "@riffle/engine/inquiry/look-ups";
import { Rulings } from "@riffle/engine/inquiry/rulings";
import type { Model } from "@riffle/engine/ports/model";
import { paragraphs } from "@riffle/engine/text/lines";
import * as z from "zod";
import { type Defect, DefectSeverity } from "./case.ts";
import { exhibitFor, type FixExhibit, readFixes } from "./exhibit.ts";
import { type OpenCase, rehearse } from "./open-case.ts";

const Ruling = z.object({
  id: z.string(),
  reason: z.string(),
  defects: z.array(z.string()),
  verdict: z.enum(["worth-acting-on", "trivial", "pre-existing", "false", "duplicate"]),
});

export interface Judgement extends Pick<z.infer<typeof Ruling>, "reason" | "verdict"> {
  /** Indexes into the case's defects. */
  defects: number[];
}

const Reading = z.object({
  id: z.string(),
  text: z.string(),
  verdict: z.enum(["defect", "no-defect", "same-defect"]),
  path: z.string(),
  severity: DefectSeverity.nullable(),
});

/** What a later commit shows about the change. */
export interface Diagnosis extends FixExhibit {
  /** The defect, or why there is none. */
  text: string;
  defect: Defect | undefined;
}

const SYSTEM = `You assess a code change and its review, strictly and impartially. ${FENCE_RULE} ${LISTING_KEY} Answer with one JSON object only. Where code that you cannot see decides a ruling, first answer with look-ups in the reviewed commit. ${LOOK_UP_KEY}`;

const REACH = { rounds: 2, tokens: 8000 };

const DIAGNOSE = `# Task
Each later commit names or reverts the change. For each, decide from the code whether it mends a defect that this change brought in.
- "defect": because of the change, something behaved wrongly, crashed, leaked, slowed down badly or failed to build. How hard it was to foresee does not matter.
- "same-defect": an earlier one of these commits already dealt with that defect.
- "no-defect": the commit only builds on the change, tidies it, rewords it or follows a change of mind; or the fault is older than the change; or nothing shows what was wrong.
Answer: {"fixes":[{"id":"F1","text":"in two sentences at most, what the change got wrong and what followed from it; else why it is no defect","verdict","path":"the change's file at fault, or empty","severity":"high, medium or low for a defect, else null"}]}, one for every later commit.`;

const GRADE = `# Task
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

function describeComment(
  { path, line, title, explanation, impact, otherPlaces }: Finding,
  index: number,
): string {
  const others = otherPlaces.map((place) => ` \`${place.path}:${place.line}\`: ${place.title}`);
  return `C${index + 1} ${path}:${line} ${title}\n${explanation}${others.join("")} ${impact}`;
}

/** The judge of one case. It is told nothing of the reviewer: not its model, its settings, nor what it read. */
export async function openJudge(opened: OpenCase, fixCommits: readonly string[], model: Model) {
  const request = { ...opened.request, withoutContext: false };
  const code = await openCode(request.diff, request.policy, opened.ports, opened.surroundings);
  const material = { code, policy: request.policy };
  const fixes = await readFixes(opened.folder, fixCommits, material);
  const gateway = new Gateway({
    models: { main: model, verifier: model },
    mask: code.redactor.mask,
    onProgress: opened.ports.onProgress,
    tokenBudget: request.tokenBudget,
  });

  /** Every question to the judge goes through here. It resolves to one entry of the answer's `list` for each id. */
  async function ask<Entry>(
    exhibit: string,
    task: string,
    list: string,
    ids: string[],
    entry: z.ZodType<Entry>,
    isClear: (said: Entry) => boolean = () => true,
  ): Promise<Entry[] | Failure> {
    const understood = entry.refine(isClear);
    const rulings = new Rulings(ids, (said) => understood.safeParse(said).data);
    const { failure } = await inquire(
      {
        purpose: "judge",
        system: SYSTEM,
        start: [{ role: "user", text: exhibit }],
        task,
        reach: REACH,
        shown: new Map(),
        schema: z.object({ lookUps: Entries, fixes: Entries, rulings: Entries }),
        shape: z.object({ lookUps: z.array(LookUpShape), [list]: z.array(entry) }),
        hear: (answer, willLookUp) => rulings.hear([...answer.fixes, ...answer.rulings], willLookUp),
      },
      code,
      gateway,
    );
    const given = ids.flatMap((id) => rulings.get(id) ?? []);
    return (
      failure ??
      (given.length === ids.length ? given : { failure: "invalid", reason: "the judge left out a ruling" })
    );
  }

  /** Sees no comment, so that what counts as a defect cannot depend on what was found. */
  async function diagnose(): Promise<Diagnosis[] | Failure> {
    const ids = fixes.map((_, index) => `F${index + 1}`);
    const readings = await ask(await exhibitFor(material, fixes), DIAGNOSE, "fixes", ids, Reading);
    if ("failure" in readings) return readings;
    return fixes.flatMap((fix, index) => {
      const reading = readings[index];
      if (!reading) return [];
      const { text, verdict, path, severity } = reading;
      const defect = { path, text, severity: severity ?? "medium", needs_context: false, sites: [] };
      return { ...fix, text, defect: verdict === "defect" ? defect : undefined };
    });
  }

  /** Matches comments to defects by meaning, and checks the rest against the code. One judgement for each. */
  async function grade(
    findings: readonly Finding[],
    defects: readonly Defect[],
  ): Promise<Judgement[] | Failure> {
    const ids = findings.map((_, index) => `C${index + 1}`);
    const indexOf = (name: string) => Number(/^\s*D?(\d+)\s*$/i.exec(name)?.[1]) - 1;
    // A name that fits no defect would count as a miss.
    const isClear = (ruling: z.infer<typeof Ruling>) =>
      defects.length === 0 || ruling.defects.every((name) => defects[indexOf(name)]);
    const { context } = await rehearse({ ...opened, request });
    const rulings = await ask(
      await exhibitFor(material, fixes, findings, context),
      paragraphs(
        fenced("Known defects", defects.map(describeDefect).join("\n") || "None."),
        fenced("Comments", findings.map(describeComment).join("\n\n")),
        GRADE,
      ),
      "rulings",
      ids,
      Ruling,
      isClear,
    );
    if ("failure" in rulings) return rulings;
    return rulings.map(({ reason, verdict, defects: named }) => ({
      reason,
      verdict,
      defects: [...defects.keys()].filter((index) => named.map(indexOf).includes(index)),
    }));
  }

  return { diagnose, grade, interruption: () => gateway.interruption };
}
