import { readFile } from "node:fs/promises";
import { Artifact } from "@riffle/engine/artifact/artifact";
import { PermanentError } from "@riffle/engine/errors";
import { groupBy } from "@riffle/engine/text/group-by";
import { decodeText } from "@riffle/engine/text/lines";
import * as z from "zod";
import type { Case } from "./case.ts";
import { parseAt } from "./parse-at.ts";

const Details = z.array(z.object({ id: z.string(), artifact: Artifact }), "expected what --details writes");

/** The reviews in a `--details` file, by case. One that was written under `--lift` holds two runs. */
export async function readOtherRuns(file: string, cases: readonly Case[]) {
  const text = decodeText(await readFile(file));
  const byCase = groupBy(
    parseAt(file, () => Details.parse(JSON.parse(text))),
    ({ id }) => id,
  );
  const runs = Math.max(1, ...cases.map(({ id }) => byCase.get(id)?.length ?? 0));
  return Array.from({ length: runs }, (_, run) => {
    const reviews = cases.map(({ id }): [string, Artifact] => {
      const artifact = byCase.get(id)?.[run]?.artifact;
      if (!artifact) throw new PermanentError(`${file} holds no review of the case ${id}`);
      if (artifact.interruption?.cause === "unanswered")
        throw new PermanentError(`${file} was written before the review of ${id} had all its answers`);
      return [id, artifact];
    });
    return { name: runs > 1 ? `${file}, run ${run + 1}` : file, reviews: new Map(reviews) };
  });
}
