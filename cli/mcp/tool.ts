import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { messageOf, PermanentError } from "@riffle/engine/errors";
import type { OnProgress } from "@riffle/engine/gateway/events";
import { createRedactor } from "@riffle/engine/redaction/redactor";
import { clip } from "@riffle/engine/text/lines";
import * as z from "zod";
import { printable } from "../output/printable.ts";
import { describeEvent } from "../output/progress.ts";

const MAX_RESPONSE_CHARS = 48_000;
const MAX_ERROR_CHARS = 4000;

type Answer = Record<string, unknown>;

interface Call {
  /** The folder that the server was started for. No tool takes another. */
  path: string;
  signal: AbortSignal;
  onProgress: OnProgress;
}

type Tool = (server: McpServer, path: string) => void;

interface Definition<Input> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  readOnly: boolean;
  run(input: Input, call: Call): Promise<Answer>;
}

/** Every answer and error passes through here, where it is masked and bounded. */
export function tool<Input>({ name, description, input, readOnly, run }: Definition<Input>): Tool {
  const config = { description, inputSchema: input, annotations: { readOnlyHint: readOnly } };
  return (server, path) => {
    server.registerTool(
      name,
      config,
      async (given, { signal, _meta, sendNotification }): Promise<CallToolResult> => {
        const { mask } = createRedactor();
        const clean = (text: string) => mask(printable(text));
        const progressToken = _meta?.progressToken;
        let progress = 0;
        const onProgress: OnProgress = (event) => {
          const doing = describeEvent(event);
          if (progressToken === undefined || !doing) return;
          const params = { progressToken, progress: ++progress, message: clip(clean(doing), 200) };
          sendNotification({ method: "notifications/progress", params }).catch(() => {});
        };
        try {
          const answer = await run(given, { path, signal, onProgress });
          return { content: [{ type: "text", text: bounded(answer, clean) }] };
        } catch (error) {
          return {
            isError: true,
            content: [{ type: "text", text: clip(clean(messageOf(error)), MAX_ERROR_CHARS) }],
          };
        }
      },
    );
  };
}

/** Shortens the longest list until the JSON fits, and counts what each list lost in `leftOut`. */
function bounded(answer: Answer, clean: (text: string) => string): string {
  const cleaned = JSON.stringify(answer, (_, value) => (typeof value === "string" ? clean(value) : value));
  const shown = z.record(z.string(), z.unknown()).parse(JSON.parse(cleaned));
  const leftOut: Record<string, number> = {};
  for (let text = cleaned; ; text = JSON.stringify({ ...shown, leftOut })) {
    if (text.length <= MAX_RESPONSE_CHARS) return text;
    const [longest] = Object.entries(shown)
      .flatMap(([key, list]) =>
        Array.isArray(list) && list.length > 0 ? { key, list, size: JSON.stringify(list).length } : [],
      )
      .sort((a, b) => b.size - a.size);
    if (!longest) throw new PermanentError("The answer is too large to send.");
    const dropped = Math.ceil(longest.list.length / 5);
    shown[longest.key] = longest.list.slice(0, -dropped);
    leftOut[longest.key] = (leftOut[longest.key] ?? 0) + dropped;
  }
}

const PAGE_CHARS = 16_000;

export const Page = z.int().min(1).default(1).describe("The page to read, from 1");

/** Pages end between lines where they can. Mask the text first, since a page may end inside a secret. */
export function pageOf(text: string, page: number) {
  const starts = [0];
  for (let start = 0; text.length - start > PAGE_CHARS; starts.push(start)) {
    const lineEnd = text.lastIndexOf("\n", start + PAGE_CHARS - 1);
    start = lineEnd >= start ? lineEnd + 1 : start + PAGE_CHARS;
  }
  if (page > starts.length) throw new PermanentError(`The last page is ${starts.length}.`);
  const nextPage = page < starts.length ? page + 1 : undefined;
  return { page, pages: starts.length, nextPage, text: text.slice(starts[page - 1], starts[page]) };
}
