import { PermanentError } from "@riffle/engine/errors";
import type { Attachment } from "@riffle/engine/ports/surroundings";
import { paragraphs } from "@riffle/engine/text/lines";
import * as z from "zod";
import { NumericId, readJson } from "../http/answer.ts";
import { tailOf } from "../http/log-tail.ts";
import { type Audience, isOpenTo, MAX_CHECKS, type SurroundingReads } from "../surroundings.ts";
import { type ChangeReader, Project } from "./changes.ts";
import { headTester, type Pipeline } from "./pipelines.ts";
import type { Session } from "./session.ts";

/** An entry of an external tracker has no `iid`. */
const Linked = z.array(z.object({ iid: z.int().optional(), project_id: NumericId.optional() }));
const Issue = z.object({
  title: z.string(),
  description: z.string().nullish(),
  confidential: z.boolean(),
  web_url: z.string(),
});
const Jobs = z.array(
  z.object({
    id: z.int(),
    name: z.string(),
    web_url: z.string(),
    allow_failure: z.boolean(),
    failure_reason: z.string().nullish(),
    downstream_pipeline: z.object({ id: z.int(), project_id: NumericId.optional() }).nullish(),
  }),
);

const QUALITY = `query ($project: ID!, $iid: String!) { project(fullPath: $project) { mergeRequest(iid: $iid) {
  codequalityReportsComparer { report { newErrors { description filePath line engineName } } }
} } }`;
const Degradation = z.object({
  description: z.string(),
  filePath: z.string(),
  line: z.int(),
  engineName: z.string().nullish(),
});
const holding = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).nullish();
const Report = holding({ report: holding({ newErrors: z.array(Degradation).nullish() }) });
const Quality = z.object({
  data: holding({ project: holding({ mergeRequest: holding({ codequalityReportsComparer: Report }) }) }),
  errors: z.array(z.object({ message: z.string() })).optional(),
});

/** A job in debug mode prints every variable, so GitLab shows its log only to Developers. */
const DEBUG_LOG = /\bCI_DEBUG_(?:TRACE|SERVICES)=['"]?(?:true|1)/i;

const FEATURES = { changes: "merge_requests", code: "repository", issues: "issues", ci: "builds" } as const;

/** A public project can keep each of its features to its members. */
function audienceIn(project: z.infer<typeof Project>, part: keyof typeof FEATURES): Audience {
  const isOpen = (project[`${FEATURES[part]}_access_level`] ?? "enabled") === "enabled";
  return isOpen && (part !== "ci" || project.public_jobs) ? (project.visibility ?? "private") : "private";
}

export function surroundingsReader(session: Session, changes: ChangeReader): SurroundingReads {
  const { project, reader } = session;
  const isForHead = headTester(session);
  const audienceOf = async (part: keyof typeof FEATURES) => audienceIn(await changes.readProject(), part);

  async function get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    const response = await reader.send(`v4/projects/${path}`, "read");
    return readJson(schema, response);
  }

  async function readLog(job: string) {
    const { body } = await reader.send(`v4/projects/${job}/trace`, "download");
    return tailOf(body, (text) => {
      if (DEBUG_LOG.test(text)) throw new PermanentError("it is a debug log, which not every reader may see");
    });
  }

  /** A failed trigger job stands for the jobs of its child pipeline. */
  async function readFailures(projectId: string, id: number, hasFailed: boolean): Promise<Attachment[]> {
    const list = (kind: string) =>
      get(`${projectId}/pipelines/${id}/${kind}?scope[]=failed&per_page=100`, Jobs);
    const [jobs, bridges] = await Promise.all([list("jobs"), hasFailed ? list("bridges") : []]);
    const children = bridges
      .slice(0, MAX_CHECKS)
      .map(({ downstream_pipeline: child }) =>
        child?.project_id === projectId ? readFailures(projectId, child.id, true) : [],
      );
    const own = [...jobs, ...bridges].map(
      (job): Attachment => ({
        kind: "check",
        name: job.name,
        url: job.web_url,
        text: `${job.failure_reason ?? "failed"}${job.allow_failure ? ", which is allowed" : ""}`,
        readLog: jobs.includes(job) ? () => readLog(`${projectId}/jobs/${job.id}`) : undefined,
      }),
    );
    return [...own, ...(await Promise.all(children)).flat()];
  }

  async function readQuality(number: number) {
    const variables = { project: project.path, iid: String(number) };
    const response = await reader.send("graphql", "read", { query: QUALITY, variables });
    const { data, errors = [] } = await readJson(Quality, response);
    const found = data?.project?.mergeRequest?.codequalityReportsComparer?.report?.newErrors ?? [];
    return {
      annotations: found.map(
        ({ description, filePath, line, engineName }): Attachment => ({
          kind: "annotation",
          name: engineName ?? "Code Quality",
          path: filePath,
          line,
          url: `${reader.host}/${project.path}/-/merge_requests/${number}`,
          text: description,
        }),
      ),
      notes: errors.slice(0, 1).map(({ message }) => `The code quality report was not read: ${message}`),
    };
  }

  /** A fork has members of its own, so its pipeline must be open to more than them. */
  async function isOpenToReaders({ project_id }: Pipeline): Promise<boolean> {
    const isOwn = project_id === project.id;
    const audience = isOwn ? await audienceOf("ci") : audienceIn(await get(project_id, Project), "ci");
    return (isOwn || audience !== "private") && isOpenTo(audience, await audienceOf("changes"));
  }

  return {
    audienceOf,
    async listLinkedIssues(number) {
      const linked = await get(`${project.id}/merge_requests/${number}/closes_issues`, Linked);
      return linked.flatMap(({ iid, project_id }) =>
        iid && project_id ? { repository: project_id, number: iid } : [],
      );
    },
    async readIssue(number) {
      const { title, description, confidential, web_url } = await get(
        `${project.id}/issues/${number}`,
        Issue,
      );
      return confidential ? "confidential" : { url: web_url, text: paragraphs(title, description ?? "") };
    },
    async readCi({ number, head }) {
      const pipeline = await changes.headPipelineOf(number);
      if (!pipeline || pipeline.source === "external") return {};
      const [failures, { annotations, notes }] = await Promise.all([
        readFailures(pipeline.project_id, pipeline.id, pipeline.status === "failed"),
        readQuality(number),
      ]);
      const attachments = [...failures, ...annotations];
      if (attachments.length === 0 || !(await isForHead(pipeline, head))) return { notes };
      return (await isOpenToReaders(pipeline))
        ? { attachments, notes }
        : {
            notes: ["CI results were left out: not everyone who can read this change may see its pipeline."],
          };
    },
  };
}
