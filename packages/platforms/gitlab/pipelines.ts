import { Commits, MergeRequests } from "@gitbeaker/rest";
import * as z from "zod";
import { NumericId, parseAnswer } from "../http/answer.ts";
import { unless } from "../http/failure.ts";
import { shareRequests } from "../http/share-requests.ts";
import type { Session } from "./session.ts";

export const Pipeline = z.object({
  id: z.int(),
  project_id: NumericId,
  sha: z.string(),
  ref: z.string(),
  source: z.string().nullish(),
  status: z.string(),
});
export type Pipeline = z.infer<typeof Pipeline>;

const MergeRequest = z.object({
  source_branch: z.string(),
  /** Null once the fork is deleted. */
  source_project_id: NumericId.nullable(),
  head_pipeline: Pipeline.nullish(),
});
const Commit = z.object({ parent_ids: z.array(z.string()) });

/** A merged-results or merge train pipeline runs on a temporary merge, whose second parent is the head. */
const MERGED_REF = /^refs\/merge-requests\/\d+\/(merge|train)$/;

/** An id that no project has, so that a deleted fork is refused like a private one. */
const DELETED_PROJECT = "0";

/** Where a commit status goes: into a pipeline, or onto a branch, where GitLab creates a pipeline for it. */
export interface Place {
  projectId: string;
  sha: string;
  at: { pipelineId: number } | { ref: string };
  isRunning: boolean;
}

export interface Places {
  /** What the merge check reads, now or in a moment. */
  gating: Place[];
  /** Outranked pipelines of the same commit that still run, perhaps only because they wait for Riffle. */
  outranked: Place[];
}

/** Tells whether a pipeline ran for this head, and not for an earlier one. */
export function headTester({ project, reader: { options } }: Session) {
  const mergedHead = shareRequests(async (sha: string) => {
    const commit = await unless([404], new Commits(options).show(project.id, sha));
    return parseAnswer(Commit.optional(), commit)?.parent_ids[1];
  });
  return async ({ sha, ref }: Pick<Pipeline, "sha" | "ref">, head: string) =>
    sha === head || (MERGED_REF.test(ref) && (await mergedHead(sha)) === head);
}

export function placeFinder(session: Session) {
  const { project, reader } = session;
  const requests = new MergeRequests(reader.options);
  const isForHead = headTester(session);

  async function placesIn(pipelines: (Pipeline | undefined)[], head: string): Promise<Place[]> {
    const places = new Map<number, Place>();
    for (const { id, project_id, sha, ref, status } of pipelines.flatMap((pipeline) => pipeline ?? [])) {
      if (await isForHead({ sha, ref }, head))
        places.set(id, {
          projectId: project_id,
          sha,
          at: { pipelineId: id },
          isRunning: status === "running",
        });
    }
    return [...places.values()];
  }

  /** The first page of a merge request's pipelines, in the order in which GitLab picks the head pipeline. */
  async function readRanked(number: number): Promise<Pipeline[]> {
    const path = `projects/${project.id}/merge_requests/${number}/pipelines`;
    return parseAnswer(z.array(Pipeline), (await unless([403], requests.requester.get(path)))?.body ?? []);
  }

  return async function placesOf(number: number, head: string): Promise<Places> {
    const request = parseAnswer(MergeRequest, await requests.show(project.id, number));
    const { head_pipeline: shown, source_project_id, source_branch: ref } = request;
    const branch = {
      projectId: source_project_id ?? DELETED_PROJECT,
      sha: head,
      at: { ref },
      isRunning: false,
    };
    if (!shown) return { gating: [branch], outranked: [] };
    if (shown.source === "external" && shown.sha === head)
      return { gating: await placesIn([shown], head), outranked: [] };

    // `head_pipeline` is set by a background job: it can be an earlier commit's, or trail the first of the list.
    const [first, ...rest] = await readRanked(number);
    const leading = await placesIn([shown, first], head);
    const [earlier = branch] = await placesIn([rest.find(({ sha }) => sha === head)], head);
    const running = rest.filter(({ id, status }) => status === "running" && id !== shown.id);
    return { gating: leading.length > 0 ? leading : [earlier], outranked: await placesIn(running, head) };
  };
}
