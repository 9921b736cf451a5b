import type { Metric } from "@riffle/runtime/telemetry/log";
import { type Functions, logGroupName } from "./functions.ts";
import type { Queues } from "./queues.ts";

/** Returns its name. It stays within the 50 metrics of a free dashboard, and runs no billed log query unasked. */
export function createDashboard(queues: Queues, functions: Functions, alarms: aws.cloudwatch.MetricAlarm[]) {
  const { region } = aws.getRegionOutput();
  const graph = (title: string, stat: string, metrics: $util.Input<string>[][]) => ({
    type: "metric",
    width: 8,
    height: 6,
    properties: { title, stat, metrics, region, period: 300 },
  });
  const own = (service: string, ...names: Metric[]) =>
    names.map((name) => ["Riffle", name, "service", service, "stage", $app.stage]);
  const sqs = (kind: "jobs" | "deadLetters", name: string) =>
    Object.values(queues).map((queue) => ["AWS/SQS", name, "QueueName", queue[kind].nodes.queue.name]);
  const lambda = (name: string) =>
    Object.values(functions).map((each) => ["AWS/Lambda", name, "FunctionName", each.name]);
  const services = Object.keys(functions);

  const widgets = [
    {
      type: "alarm",
      width: 16,
      height: 3,
      properties: { title: "Alarms", alarms: alarms.map(({ arn }) => arn) },
    },
    {
      type: "text",
      width: 8,
      height: 3,
      properties: { markdown: `Logs: \`${services.map(logGroupName).join("`, `")}\`` },
    },
    graph("Webhooks and reviews", "Sum", [
      ...own("ingest", "Webhooks", "RejectedWebhooks"),
      ...own("review", "Reviews", "Waits"),
      ...own("sweep", "Recovered"),
    ]),
    graph("Latency, 95th percentile", "p95", [
      ...own("review", "ReviewMilliseconds"),
      ...own("publish", "JobMilliseconds", "PublishedAfterMilliseconds"),
    ]),
    graph(
      "Failures",
      "Sum",
      services.flatMap((service) => own(service, "Failures")),
    ),
    graph("Tokens", "Sum", own("review", "InputTokens", "OutputTokens")),
    graph("Model calls and findings", "Sum", own("review", "ModelCalls", "Findings")),
    graph("Cache", "Sum", own("review", "CacheHits", "CacheMisses")),
    graph("Oldest job, in seconds", "Maximum", sqs("jobs", "ApproximateAgeOfOldestMessage")),
    graph("Waiting jobs and dead letters", "Maximum", [
      ...sqs("jobs", "ApproximateNumberOfMessagesVisible"),
      ...sqs("deadLetters", "ApproximateNumberOfMessagesVisible"),
    ]),
    graph("Crashes, time-outs and throttles", "Sum", [...lambda("Errors"), ...lambda("Throttles")]),
  ];
  return new aws.cloudwatch.Dashboard("Dashboard", {
    dashboardName: `riffle-${$app.stage}`,
    dashboardBody: $jsonStringify({ widgets }),
  }).dashboardName;
}
