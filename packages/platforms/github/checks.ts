import { clip } from "@riffle/engine/text/lines";
import * as z from "zod";
import {
  CHECK_NAME,
  type Check,
  type Enforcement,
  ForbiddenError,
  RefusedError,
  statusOfCheck,
} from "../forge.ts";
import { NumericId, parseAnswer } from "../http/answer.ts";
import { shareRequests } from "../http/share-requests.ts";
import type { Session } from "./session.ts";

const MAX_SUMMARY_BYTES = 65_000;
const Run = z.object({ id: NumericId, status: z.string(), external_id: z.string().nullish() });
const Runs = z.object({ check_runs: z.array(Run) });

export function checkWriter({ name, client, appId }: Session) {
  const runs = new Map<string, Promise<z.infer<typeof Run> | undefined>>();

  const findRun = shareRequests(async (ref: string) => {
    const ownOnly = Number(appId) ? { app_id: Number(appId) } : {};
    const { data } = await client("check").checks.listForRef({
      ...name,
      ref,
      check_name: CHECK_NAME,
      ...ownOnly,
    });
    // Under a workflow's token, a job of the same name is a check run too. Its external id is a UUID.
    return parseAnswer(Runs, data).check_runs.find(({ external_id }) => /^\d*$/.test(external_id ?? ""));
  }, runs);

  async function setRun({ head, number, state, title, summary }: Check) {
    const fields = {
      ...name,
      name: CHECK_NAME,
      // A re-run's webhook names no pull request when that comes from a fork.
      ...(number === undefined ? {} : { external_id: String(number) }),
      ...(state === "running" ? { status: "in_progress" } : { status: "completed", conclusion: state }),
      output: {
        title: clip(title, 255),
        summary: Buffer.from(summary).toString("utf8", 0, MAX_SUMMARY_BYTES),
      },
    };
    const run = await findRun(head);
    runs.delete(head);
    // A completed run keeps its conclusion, so work that starts again gets a new one, which GitHub shows instead.
    const isNew = !run || (state === "running" && run.status === "completed");
    const route: string = isNew
      ? "POST /repos/{owner}/{repo}/check-runs"
      : `PATCH /repos/{owner}/{repo}/check-runs/${run.id}`;
    const { data } = await client("check").request(route, isNew ? { ...fields, head_sha: head } : fields);
    runs.set(head, Promise.resolve(parseAnswer(Run, data)));
  }

  async function setStatus(check: Check) {
    const { head, title } = check;
    const states = { running: "pending", failure: "failure", success: "success" } as const;
    const status = {
      sha: head,
      context: CHECK_NAME,
      state: states[statusOfCheck(check)],
      description: clip(title, 140),
    };
    await client("check").repos.createCommitStatus({ ...name, ...status });
  }

  async function write(check: Check) {
    try {
      await setRun(check);
    } catch (error) {
      if (appId || !(error instanceof ForbiddenError)) throw error;
      // Only Apps may create check runs. A status has no neutral state, so only a gate gets one.
      if (check.gate) await setStatus(check);
    }
  }

  const fix = appId
    ? 'Give the App the "Checks: write" permission, and have an owner accept it on the installation.'
    : 'Let the token write commit statuses, or give the workflow "checks: write".';

  return async (check: Check): Promise<Enforcement> => {
    try {
      await write(check);
      return { inForce: true };
    } catch (error) {
      if (!(error instanceof RefusedError)) throw error;
      const advice = error.status === 422 ? "A new commit gets a new check." : fix;
      return { inForce: false, reason: `GitHub refused Riffle's check (${error.status}). ${advice}` };
    }
  };
}
