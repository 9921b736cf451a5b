import { expect, test } from "vitest";
import { batchLine, readBatchResult } from "./batch.ts";

test("a request line holds the chat call, without streaming or cache fields", () => {
  const schema = { name: "answer", json: { type: "object" } };
  const request = {
    purpose: "find" as const,
    system: "S",
    turns: [
      { role: "user", text: "A", cache: true },
      { role: "user", text: "B" },
    ],
    schema,
    inputTokens: 3,
    maxOutputTokens: 99,
  };
  expect(JSON.parse(batchLine("id-1", "model", request))).toEqual({
    custom_id: "id-1",
    method: "POST",
    url: "/v1/chat/completions",
    body: {
      model: "model",
      messages: [
        { role: "system", content: "S" },
        { role: "user", content: "A\n\nB" },
      ],
      max_completion_tokens: 99,
      response_format: {
        type: "json_schema",
        json_schema: { name: "answer", strict: true, schema: schema.json },
      },
    },
  });
});

const answered = (finish_reason: string) => ({
  status_code: 200,
  body: { choices: [{ message: { content: "{}" }, finish_reason }] },
});

test.each([
  [{ response: answered("stop"), error: null }, "complete"],
  [{ response: answered("length") }, "cut-off"],
  [{ response: { status_code: 400, body: { error: { code: "context_length_exceeded" } } } }, "overflow"],
  [{ response: null, error: { code: "batch_expired" } }, "unanswered"],
])("%j is %s", (fields, ending) => {
  expect(readBatchResult(JSON.stringify({ custom_id: "id-1", ...fields }))).toMatchObject({
    customId: "id-1",
    answer: { ending },
  });
});

test("a request file given as results is refused", () => {
  expect(() => readBatchResult('{"custom_id":"id-1","method":"POST"}')).toThrow(
    "Not a line of an OpenAI Batch result file",
  );
});
