import type { Attachment } from "@riffle/engine/ports/surroundings";
import { paragraphs } from "@riffle/engine/text/lines";
import * as z from "zod";
import { CHECK_NAME } from "../forge.ts";
import { NumericId, parseAnswer } from "../http/answer.ts";
import { tailOf } from "../http/log-tail.ts";
import { MAX_CHECKS, type SurroundingReads } from "../surroundings.ts";
import { graphql } from "./graphql.ts";
import type { Session } from "./session.ts";

const about = (fields: string) =>
  `query ($owner: String!, $repo: String!, $number: Int!) { repository(owner: $owner, name: $repo) { ${fields} } }`;

const LINKED = about(`pullRequest(number: $number) {
  closingIssuesReferences(first: 20) { nodes { number repository { databaseId } } }
}`);
const Link = z.object({ number: z.int(), repository: z.object({ databaseId: NumericId }) });
const Linked = z.object({
  repository: z.object({
    pullRequest: z.object({ closingIssuesReferences: z.object({ nodes: z.array(Link.nullable()) }) }),
  }),
});

const ISSUE = about("issueOrPullRequest(number: $number) { ... on Issue { title body url } }");
const Issue = z.object({
  repository: z.object({
    issueOrPullRequest: z.object({ title: z.string(), body: z.string(), url: z.string() }).partial(),
  }),
});

const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? undefined);
const Runs = z.array(
  z.object({
    id: NumericId,
    name: z.string(),
    conclusion: Text,
    html_url: Text,
    app: z.object({ slug: Text }).nullish(),
    output: z.object({ title: Text, summary: Text, text: Text, annotations_count: z.int().default(0) }),
  }),
);
type Run = z.infer<typeof Runs>[number];
const Annotations = z.array(z.object({ path: z.string(), start_line: z.int(), title: Text, message: Text }));

const hasFailed = ({ conclusion = "" }: Run) =>
  ["failure", "timed_out", "cancelled", "action_required"].includes(conclusion);

export function surroundingsReader({ name, client }: Session): Omit<SurroundingReads, "audienceOf"> {
  // Whoever can read a repository can read the logs of its workflows.
  async function readLog({ id, html_url = "" }: Run) {
    const { data } = await client("logs").actions.downloadJobLogsForWorkflowRun({
      ...name,
      job_id: Number(/\/job\/(\d+)/.exec(html_url)?.[1] ?? id),
      request: { intent: "download", parseSuccessResponseBody: false },
    });
    return tailOf(data);
  }

  const failureOf = (run: Run): Attachment => ({
    kind: "check",
    name: run.name,
    url: run.html_url,
    text: paragraphs(run.conclusion, run.output.title, run.output.summary, run.output.text),
    readLog: run.app?.slug === "github-actions" ? () => readLog(run) : undefined,
  });

  async function readAnnotations(run: Run): Promise<Attachment[]> {
    const query = { ...name, check_run_id: Number(run.id), per_page: 100 };
    const { data } = await client("results").checks.listAnnotations(query);
    return parseAnswer(Annotations, data).map(({ path, start_line, title, message }) => ({
      kind: "annotation",
      name: run.name,
      url: run.html_url,
      path,
      line: start_line,
      text: [title, message].filter(Boolean).join(": "),
    }));
  }

  return {
    async listLinkedIssues(number) {
      const { repository } = await graphql(client("issues"), LINKED, { ...name, number }, Linked);
      return repository.pullRequest.closingIssuesReferences.nodes.flatMap((link) =>
        link ? { repository: link.repository.databaseId, number: link.number } : [],
      );
    },
    async readIssue(number) {
      const { repository } = await graphql(client("issues"), ISSUE, { ...name, number }, Issue);
      const { title, body, url } = repository.issueOrPullRequest;
      return url ? { url, text: paragraphs(title, body) } : undefined;
    },
    async readCi({ head }) {
      const listed = await client("results").paginate("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", {
        ...name,
        ref: head,
        per_page: 100,
      });
      const runs = parseAnswer(Runs, listed)
        .filter((run) => run.name !== CHECK_NAME)
        .sort((a, b) => Number(hasFailed(b)) - Number(hasFailed(a)) || a.name.localeCompare(b.name, "en"));
      const annotated = runs.filter(({ output }) => output.annotations_count > 0);
      const annotations = await Promise.all(annotated.slice(0, MAX_CHECKS).map(readAnnotations));
      const unread = `The annotations of only ${MAX_CHECKS} of ${annotated.length} checks were read.`;
      return {
        attachments: [...runs.filter(hasFailed).map(failureOf), ...annotations.flat()],
        notes: annotated.length > MAX_CHECKS ? [unread] : [],
      };
    },
  };
}
