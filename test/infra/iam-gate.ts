import { createServer, request as forward, type IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { type Access, isAllowed } from "./iam.ts";
import { REGION } from "./mock-provider.ts";
import type { Stack } from "./synthesize.ts";

/** The permissions that a request takes. One that is not known here gets an action that no role has. */
function accessesOf(stack: Stack, { method, url, headers }: IncomingMessage, body: Buffer): Access[] {
  const operation = /^AmazonSQS\.(\w+)$/.exec(`${headers["x-amz-target"]}`)?.[1];
  if (operation) {
    const queue = stack.all("Queue").find(({ url }) => url === JSON.parse(`${body}`).QueueUrl);
    const key = operation === "SendMessage" ? ["GenerateDataKey", "Decrypt"] : ["Decrypt"];
    return [
      { action: `sqs:${operation}`, resource: queue.arn },
      ...keyUses(queue.kmsMasterKeyId, "sqs", key),
    ];
  }
  const { pathname, searchParams } = new URL(url!, "http://127.0.0.1");
  const resource = `arn:aws:s3:::${decodeURIComponent(pathname.slice(1)).replace(/\/$/, "")}`;
  const { kmsMasterKeyId } = stack.get("StoreEncryption").rules[0].applyServerSideEncryptionByDefault;
  const read = [{ action: "s3:GetObject", resource }, ...keyUses(kmsMasterKeyId, "s3", ["Decrypt"])];
  switch (searchParams.has("list-type") ? "List" : searchParams.get("x-id")) {
    case "List":
      return [{ action: "s3:ListBucket", resource }];
    case "GetObject":
      // Riffle must be able to tell a missing key from a refusal.
      return [...read, { action: "s3:ListBucket", resource: resource.split("/")[0]! }];
    case "PutObject":
      return [
        { action: "s3:PutObject", resource },
        ...keyUses(kmsMasterKeyId, "s3", ["GenerateDataKey"]),
        ...(headers["if-match"] ? read : []),
      ];
    case "DeleteObject":
      return [{ action: "s3:DeleteObject", resource }];
    default:
      return [{ action: `unknown:${method} ${headers["x-amz-target"] ?? url}`, resource }];
  }
}

function keyUses(key: string | undefined, service: string, actions: string[]): Access[] {
  const context = { "kms:ViaService": `${service}.${REGION}.amazonaws.com` };
  return key ? actions.map((action) => ({ action: `kms:${action}`, resource: key, context })) : [];
}

/** Stands before moto, which allows everything. A caller's access key id is the name of its function. */
export async function startIamGate(stack: Stack, endpoint: string) {
  const calls: (Access & { role: string; allowed: boolean })[] = [];
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    const role = /Credential=(\w+)/.exec(request.headers.authorization!)![1]!;
    let refused = false;
    for (const access of accessesOf(stack, request, body)) {
      const allowed = !access.action.startsWith("unknown:") && (await isAllowed(stack, role, access));
      calls.push({ role, ...access, allowed });
      refused ||= !allowed;
    }
    if (refused) {
      const isJson = "x-amz-target" in request.headers;
      response
        .writeHead(403)
        .end(isJson ? '{"__type":"AccessDenied"}' : "<Error><Code>AccessDenied</Code></Error>");
      return;
    }
    const { method, headers } = request;
    forward(endpoint + request.url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    )
      .on("error", (error) => response.destroy(error))
      .end(body);
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  return {
    endpoint: `http://127.0.0.1:${server.address().port}`,
    calls,
    refused: () => calls.filter(({ allowed }) => !allowed),
    stop: () => server.close().closeAllConnections(),
  };
}
