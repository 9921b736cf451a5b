import { Commits } from "@gitbeaker/rest";
import { clip } from "@riffle/engine/text/lines";
import * as z from "zod";
import { CHECK_NAME, type Check, type Enforcement, RefusedError, statusOfCheck } from "../forge.ts";
import { parseAnswer } from "../http/answer.ts";
import { isRefusal } from "../http/failure.ts";
import type { ChangeReader } from "./changes.ts";
import { type Place, placeFinder } from "./pipelines.ts";
import type { Session } from "./session.ts";

const STATES = { running: "running", failure: "failed", success: "success" } as const;
const Statuses = z.array(
  z.object({ status: z.string(), description: z.string().nullish(), pipeline_id: z.int().nullish() }),
);

/** What can keep a status from blocking a merge, and what to do about it. */
export const GATE_FIXES = {
  mergeCheck: 'A Maintainer can turn on "Pipelines must succeed" under Settings > Merge requests.',
  fork: "A member who has read the change can start its pipeline in this project, with Run pipeline on the merge request's Pipelines tab.",
  role: 'Give Riffle\'s account the Developer role, and add it to "Allowed to merge" if the source branch is protected.',
};

/** A commit status joins a pipeline or creates one, and so can stall or satisfy a merge rule: only a gate gets it. */
export function statusWriter(session: Session, { listChangesAt, heedsPipelines }: ChangeReader) {
  const { project, reader, writer } = session;
  const placesOf = placeFinder(session);

  async function readStatus({ projectId, sha, at }: Place) {
    if (!("pipelineId" in at)) return undefined;
    const query = { name: CHECK_NAME, perPage: 100 };
    const statuses = await new Commits(reader.options).allStatuses(projectId, sha, query);
    return parseAnswer(Statuses, statuses).findLast(({ pipeline_id }) => pipeline_id === at.pipelineId);
  }

  /** Resolves to the forge's refusal, if there is one. */
  async function write(place: Place, check: Check, { onlyIfRunning = false } = {}) {
    const state = STATES[statusOfCheck(check)];
    const description = clip(check.title, 255);
    try {
      // Writing to a finished pipeline could set off the webhook that asks for the next write.
      const shown = place.isRunning && !onlyIfRunning ? undefined : await readStatus(place);
      if (shown?.status === state && shown.description === description) return undefined;
      if (onlyIfRunning && shown?.status !== "running") return undefined;
      const fields = { name: CHECK_NAME, description, ...place.at };
      await new Commits(writer().options).editStatus(place.projectId, place.sha, state, fields);
      return undefined;
    } catch (error) {
      if (!(error instanceof RefusedError)) throw error;
      // GitLab's answer to a status that is in this state already.
      return isRefusal(error, 400) && error.message.includes("Cannot transition status") ? undefined : error;
    }
  }

  /** Resolves to why the merge check of this merge request will not see the status. */
  async function writeFor(number: number, check: Check): Promise<string | undefined> {
    const { gating, outranked } = await placesOf(number, check.head);
    let reason: string | undefined;
    for (const place of gating) {
      const refusal = await write(place, check);
      if (!refusal) continue;
      reason =
        place.projectId === project.id
          ? `GitLab refused Riffle's commit status (${refusal.status}). ${GATE_FIXES.role}`
          : `This merge request's pipelines belong to a fork, where Riffle may not set a status. ${GATE_FIXES.fork}`;
    }
    if (check.state !== "running")
      for (const place of outranked) await write(place, check, { onlyIfRunning: true });
    return reason;
  }

  return async (check: Check): Promise<Enforcement> => {
    const { gate, head, number } = check;
    if (!gate) return { inForce: true };
    const refused = number === undefined ? undefined : await writeFor(number, check);
    if (check.state === "running") return enforcement(refused);
    // A check belongs to the commit, and each merge request at that commit may have a pipeline of its own.
    for (const other of await listChangesAt(head))
      if (other.number !== number) await writeFor(other.number, check);
    const isIgnored = !(await heedsPipelines());
    const ignored = isIgnored && `This project merges whatever a pipeline's result. ${GATE_FIXES.mergeCheck}`;
    return enforcement([refused, ignored].filter(Boolean).join(" "));
  };
}

function enforcement(reason: string | undefined): Enforcement {
  return reason ? { inForce: false, reason } : { inForce: true };
}
