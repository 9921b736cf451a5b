// Each tool of the built `riffle mcp`, called by the SDK's client over stdio. Medians, in milliseconds on the clock.
import "./support/setup.ts";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { RIFFLE } from "../support/built-command.ts";
import { needs } from "./support/options.ts";
import { median, repeat, timed } from "./support/timing.ts";
import { compareWorkTrees } from "./support/work-tree.ts";

needs("the MCP tools", "repos");

await compareWorkTrees(async ({ edit, ...where }) => {
  const client = new Client({ name: "bench", version: "1" });
  const transport = new StdioClientTransport({ command: process.execPath, args: [RIFFLE, "mcp"], ...where });
  const start = await timed(() => client.connect(transport));
  const times: Record<string, number[]> = {};

  async function call(name: string, input: Record<string, unknown>, row = name) {
    const { result, wall } = await timed(() => client.callTool({ name, arguments: input }));
    if (result.isError) throw new Error(result.content[0].text);
    times[row] = [...(times[row] ?? []), wall];
    return JSON.parse(result.content[0].text);
  }

  await call("review", { base: "HEAD^" }, "review, cold");
  await repeat(3, async () => {
    edit();
    const { runId } = await call("compute_diff", { base: "HEAD^" });
    for (const name of ["read_diff", "get_context", "get_reviewer_instructions"]) await call(name, { runId });
    edit();
    await call("review", { base: "HEAD^" }, "review, warm");
  });
  await client.close();
  return {
    start: start.wall,
    ...Object.fromEntries(Object.entries(times).map(([row, all]) => [row, median(all)])),
  };
});
