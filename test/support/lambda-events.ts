import type { Message } from "@aws-sdk/client-sqs";

/** Does what a function URL does around a handler. */
export function functionUrl(invoke: (event: object) => Promise<{ statusCode: number }>) {
  return async (request: Request): Promise<Response> => {
    const { pathname } = new URL(request.url);
    const { statusCode } = await invoke({
      version: "2.0",
      rawPath: pathname,
      rawQueryString: "",
      headers: Object.fromEntries(request.headers),
      requestContext: { domainName: "127.0.0.1", http: { method: request.method, path: pathname } },
      body: Buffer.from(await request.arrayBuffer()).toString("base64"),
      isBase64Encoded: true,
    });
    return new Response(null, { status: statusCode });
  };
}

export function sqsEvent(messages: Message[]) {
  return {
    Records: messages.map(({ MessageId, ReceiptHandle, Body, Attributes }) => ({
      messageId: MessageId,
      receiptHandle: ReceiptHandle,
      body: Body,
      attributes: Attributes,
    })),
  };
}
