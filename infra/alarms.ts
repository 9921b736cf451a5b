import type { Functions } from "./functions.ts";
import type { Queues } from "./queues.ts";
import type { Settings } from "./settings-schema.ts";

type Alarm = Partial<aws.cloudwatch.MetricAlarmArgs>;

export function createAlarms({ monitoring }: Settings, queues: Queues, functions: Functions) {
  const actions = monitoring.email ? [notify(monitoring.email)] : [];
  const alarm = (name: string, args: Alarm) =>
    new aws.cloudwatch.MetricAlarm(name, {
      name: `riffle-${$app.stage}-${name}`,
      statistic: "Maximum",
      period: 300,
      evaluationPeriods: 1,
      comparisonOperator: "GreaterThanThreshold",
      threshold: 0,
      // An idle queue stops reporting.
      treatMissingData: "notBreaching",
      alarmActions: actions,
      okActions: actions,
      ...args,
    });
  const ofQueue = (queue: sst.aws.Queue, metricName: string): Alarm => ({
    namespace: "AWS/SQS",
    metricName,
    dimensions: { QueueName: queue.nodes.queue.name },
  });
  const ofFunction = ({ name }: sst.aws.Function, metricName: string): Alarm => ({
    namespace: "AWS/Lambda",
    metricName,
    statistic: "Sum",
    dimensions: { FunctionName: name },
  });

  return [
    ...Object.entries(queues).flatMap(([name, { jobs, deadLetters }]) => [
      alarm(`${name}-dead-letters`, {
        ...ofQueue(deadLetters, "ApproximateNumberOfMessagesVisible"),
        // Dead letters that nobody touches stop being reported, and are still there.
        treatMissingData: "ignore",
        alarmDescription: `A ${name} job ran out of attempts. Find "job failed" in the log, then run riffle redrive --stage ${$app.stage}.`,
      }),
      alarm(`${name}-queue-age`, {
        ...ofQueue(jobs, "ApproximateAgeOfOldestMessage"),
        threshold: monitoring.queueAgeMinutes * 60,
        alarmDescription: `A ${name} job is over ${monitoring.queueAgeMinutes} minutes old. Read the log, or raise concurrency.${name} in infra/settings.ts.`,
      }),
    ]),
    alarm("ingest-errors", {
      ...ofFunction(functions.ingest, "Url5xxCount"),
      alarmDescription:
        "Ingest failed a webhook. Read its log. The sweep makes up for a review that was lost.",
    }),
    alarm("sweep-errors", {
      ...ofFunction(functions.sweep, "Errors"),
      evaluationPeriods: 3,
      alarmDescription: `The sweep keeps failing, so waiting reviews do not resume. Run riffle doctor --stage ${$app.stage}.`,
    }),
  ];
}

/** Not encrypted: a notice holds only an alarm's name and state, and a key that refuses CloudWatch would drop it unseen. */
function notify(email: string) {
  const topic = new aws.sns.Topic("Alarms", { name: `riffle-${$app.stage}-alarms` });
  new aws.sns.TopicSubscription("AlarmsEmail", { topic: topic.arn, protocol: "email", endpoint: email });
  return topic.arn;
}
