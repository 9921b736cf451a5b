export function scheduleSweep(sweep: sst.aws.Function): void {
  const trust = {
    Effect: "Allow",
    Action: "sts:AssumeRole",
    Principal: { Service: "scheduler.amazonaws.com" },
    Condition: { StringEquals: { "aws:SourceAccount": aws.getCallerIdentityOutput().accountId } },
  };
  new sst.aws.CronV2("SweepTimer", {
    function: sweep.arn,
    schedule: "rate(5 minutes)",
    transform: { role: { assumeRolePolicy: $jsonStringify({ Version: "2012-10-17", Statement: [trust] }) } },
  });
}
