import { AREAS, type Area } from "@riffle/runtime/store/keys";
import type { JobQueue, Queues } from "./queues.ts";
import type { Settings } from "./settings-schema.ts";

export type Statement = Omit<Parameters<typeof sst.aws.permission>[0], "type">;

/** What each function's own code, and the poller of its queue, may do. */
export function jobPermissions(bucket: sst.aws.Bucket, { review, publish }: Queues) {
  const objects = (action: string, areas: readonly Area[]): Statement => ({
    actions: [action],
    resources: areas.map((area) => $interpolate`${bucket.arn}/${area}/*`),
  });
  // Reading needs this too: without it, S3 answers 403 for a key that does not exist.
  const list = { actions: ["s3:ListBucket"], resources: [bucket.arn] };
  const send = (...queues: JobQueue[]): Statement => ({
    actions: ["sqs:SendMessage"],
    resources: queues.map(({ jobs }) => jobs.arn),
  });
  const consume = ({ jobs }: JobQueue): Statement => ({
    actions: [
      "sqs:ReceiveMessage",
      "sqs:DeleteMessage",
      "sqs:ChangeMessageVisibility",
      "sqs:GetQueueAttributes",
    ],
    resources: [jobs.arn],
  });
  return {
    ingest: [send(review)],
    review: [
      consume(review),
      send(review, publish),
      list,
      objects("s3:GetObject", AREAS),
      objects("s3:PutObject", AREAS),
    ],
    publish: [
      consume(publish),
      list,
      objects("s3:GetObject", ["artifacts", "state"]),
      objects("s3:PutObject", ["state"]),
    ],
    sweep: [
      send(review, publish),
      list,
      objects("s3:GetObject", ["state", "repositories"]),
      objects("s3:PutObject", ["state", "pending"]),
      objects("s3:DeleteObject", ["pending"]),
    ],
  };
}

export function logPermissions(group: aws.cloudwatch.LogGroup): Statement[] {
  return [
    { actions: ["logs:CreateLogStream", "logs:PutLogEvents"], resources: [$interpolate`${group.arn}:*`] },
  ];
}

/** Only through S3 and SQS, so that no function can open the operator's parameters or another's environment. */
export function keyPermissions({ kmsKey }: Settings): Statement[] {
  if (!kmsKey) return [];
  const services = ["s3.*.amazonaws.com", "sqs.*.amazonaws.com"];
  return [
    {
      actions: ["kms:Decrypt", "kms:GenerateDataKey"],
      resources: [kmsKey],
      conditions: [{ test: "StringLike", variable: "kms:ViaService", values: services }],
    },
  ];
}

/** Lambda needs these on every resource to join a VPC. The denial keeps them from the function's own code. */
export function networkPermissions(): Statement[] {
  const actions = [
    "ec2:CreateNetworkInterface",
    "ec2:DeleteNetworkInterface",
    "ec2:DescribeNetworkInterfaces",
    "ec2:DescribeSubnets",
    "ec2:AssignPrivateIpAddresses",
    "ec2:UnassignPrivateIpAddresses",
  ];
  const fromCode = {
    test: "ArnLike",
    variable: "lambda:SourceFunctionArn",
    values: ["arn:*:lambda:*:*:function:*"],
  };
  return [
    { actions, resources: ["*"] },
    { effect: "deny", actions, resources: ["*"], conditions: [fromCode] },
  ];
}
