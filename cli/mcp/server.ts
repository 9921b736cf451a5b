import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import manifest from "../../package.json" with { type: "json" };
import { answerQuestions, getQuestions } from "./author-tools.ts";
import { computeDiff, readDiff } from "./diff-tools.ts";
import { AgentSelection, getContext, getReviewerInstructions, review } from "./review-tools.ts";
import { askQuestions, getHouseRules, readAnswers, submitIntent } from "./reviewer-tools.ts";
import { RunId } from "./runs.ts";

const InterviewSelection = AgentSelection.pick({ base: true }).extend({
  continues: RunId.optional().describe("An earlier run, whose questions and answers are kept"),
});

/** A role is its set of tools: what is not listed does not exist in that process. */
const TOOLS = {
  agent: [review, computeDiff(AgentSelection), readDiff, getContext, getReviewerInstructions],
  reviewer: [
    computeDiff(InterviewSelection),
    readDiff,
    getHouseRules,
    askQuestions,
    readAnswers,
    submitIntent,
  ],
  author: [getQuestions, answerQuestions],
};

export async function serveRole(
  role: keyof typeof TOOLS,
  path: string,
  transport: Transport = new StdioServerTransport(),
): Promise<void> {
  const server = new McpServer({
    name: role === "agent" ? "riffle" : `riffle-${role}`,
    version: manifest.version,
  });
  for (const register of TOOLS[role]) register(server, path);
  await server.connect(transport);
}
