// One model in each reviewer's own protocol. In every search it follows the first lead that it is shown: it reads
// 40 lines there, then searches for a name. It reports the pull request's first lead, once.
import { extname } from "node:path";
import { fileType } from "@riffle/engine/change/file-type";
import type { ModelCall } from "../../simulators/model/script.ts";
import { claim, listedLines, purposeOf, scriptedAnswer } from "../../support/scripted-answers.ts";
import { git } from "../support/clones.ts";

/** The peer lets the model group the files, ten at most. Its cheapest and its dearest grouping both run. */
export const GROUP_SIZES = { "peer, ten files a group": 10, "peer, one file a group": 1 };

const COMMENT = "The value is wrong.";

export interface Lead {
  path: string;
  line: number;
  quote: string;
  name: string;
}

/** The first long added line of each source file. */
export function leadsIn(root: string): Lead[] {
  const paths = git(root, "diff", "--name-only", "--diff-filter=AM", "-z", "target", "change").split("\0");
  return paths
    .filter((path) => path && fileType(path) === "source")
    .flatMap((path) => {
      const diff = git(root, "diff", "-U0", "target", "change", "--", path);
      const quote = /^\+(?!\+\+ )[ \t]*(\w.{30,})/m.exec(diff)?.[1]?.trim();
      if (!quote) return [];
      const line =
        1 +
        git(root, "show", `change:${path}`)
          .split("\n")
          .findIndex((text) => text.includes(quote));
      const name = quote.match(/\w+/g)!.toSorted((a, b) => b.length - a.length)[0]!;
      return [{ path, line, quote, name }];
    });
}

const roundOf = ({ body }: ModelCall) => body.messages.filter(({ role }) => role === "assistant").length;

export function riffleAnswer(call: ModelCall, leads: Lead[]) {
  const shown = listedLines(call.text);
  const lead = leads.find(({ path, quote }) =>
    shown.some((row) => row.path === path && row.text.includes(quote)),
  );
  if (!lead || !["find", "follow-up"].includes(purposeOf(call.text))) return scriptedAnswer(call.text, []);
  const { path, line, quote, name } = lead;
  const lookUp = [
    { kind: "read", path, startLine: line, endLine: line + 39 },
    { kind: "search", query: name },
  ][roundOf(call)];
  if (lookUp) return { summary: "The change edits some code.", findings: [], lookUps: [lookUp] };
  const isDue = lead === leads[0] && roundOf(call) === 2;
  return { findings: isDue ? [claim({ path, line, quote })] : [], lookUps: [] };
}

function peerTool(call: ModelCall, leads: Lead[]): [string, object] {
  if (call.text.includes("`approve_all_comments`")) return ["approve_all_comments", {}];
  const lead = leads.find(({ path, quote }) => call.text.includes(path) && call.text.includes(quote));
  const done: [string, object] = ["task_done", { state: "DONE" }];
  if (!lead || call.text.includes(COMMENT)) return done;
  const { path, line, quote, name } = lead;
  const comment = { path, content: COMMENT, existing_code: quote, category: "bug", severity: "high" };
  const steps: [string, object][] = [
    ["file_read", { file_path: path, start_line: line, end_line: line + 39 }],
    // The peer returns matching lines whole, so a hit in a minified file can cost it 700,000 tokens.
    ["code_search", { search_text: name, case_sensitive: true, file_patterns: [`*${extname(path)}`] }],
    lead === leads[0] ? ["code_comment", { comments: [comment] }] : done,
  ];
  // When the peer has summarised a long conversation, its look-ups are done and its rounds count from 0.
  const summarised = call.text.includes("</previous_review_summary>") ? 2 : 0;
  return steps[summarised + roundOf(call)] ?? done;
}

export function peerAnswer(call: ModelCall, leads: Lead[]) {
  const { model, body, text } = call;
  if (body.tools) {
    const [name, input] = peerTool(call, leads);
    const tool = {
      id: `call${roundOf(call)}`,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    };
    const message = { role: "assistant", tool_calls: [tool] };
    return Response.json({ model, choices: [{ index: 0, message, finish_reason: "tool_calls" }] });
  }
  if (!text.includes("file grouping")) return "No risks.";
  const groups: { label: string; files: number[] }[] = [];
  for (const index of text.match(/(?<=^\[)\d+(?=\] [A-Z]+)/gm)!.map(Number)) {
    const at = Math.floor(index / GROUP_SIZES[model]);
    groups[at] = { label: `Group ${at}`, files: [...(groups[at]?.files ?? []), index] };
  }
  return groups;
}
