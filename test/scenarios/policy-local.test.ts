import { afterAll, expect, it, vi } from "vitest";
import { startModelServer } from "../simulators/model.ts";
import { gitFolder, removeScratchFolders, scratchFolder } from "../support/git-folder.ts";
import { riffle } from "../support/riffle-command.ts";
import { scriptedAnswer } from "../support/scripted-answers.ts";
import { LEAKY, leaksIn, leakyModel } from "./leaky-change.ts";
import { BAD_LOOP, CLEAN, LOOP } from "./shop.ts";

const server = await startModelServer(({ text }) => scriptedAnswer(text, [LOOP]));
for (const [name, value] of Object.entries({ ...server.env, RIFFLE_DATA_DIR: scratchFolder() }))
  vi.stubEnv(name, value);
afterAll(removeScratchFolders);
afterAll(server.close);

function branch(base, change, message?: string) {
  const { root, git, commit } = gitFolder(base);
  git("switch", "-qc", "work");
  commit(change, message);
  server.calls.length = 0;
  return root;
}

it("sends the model keys to the provider, with room for an answer", async () => {
  const config = "model: {provider: openai, modelName: other, temperature: 0.3, maxTokens: 600}";
  const { stdout } = await riffle("review", branch({ ...CLEAN, ".riffle.yaml": config }, BAD_LOOP));
  const { body } = server.calls[0]!;
  expect([body.model, body.temperature, body.max_completion_tokens ?? body.max_tokens]).toEqual([
    "other",
    0.3,
    8192,
  ]);
  expect(stdout).toContain(LOOP.title);
});

it("takes no model name that was chosen for another provider", async () => {
  await riffle(
    "review",
    branch({ ...CLEAN, ".riffle.yaml": "model: {provider: anthropic, modelName: other}" }, BAD_LOOP),
  );
  expect(server.calls[0]!.model).toBe("scripted");
});

it("shows in a dry run which settings, rules, skills and context were used", async () => {
  const root = branch({ ...LEAKY.base, ".riffle.yaml": "review: {language: ja}" }, LEAKY.change);
  const { stdout, stderr } = await riffle("review", root, "--dry-run", "--debug");
  for (const shown of [
    ".riffle.yaml:1",
    ".riffle/rules.md",
    ".reviewer/a.md",
    "loading-state",
    "src/client.js",
    "<REDACTED:githubToken>",
  ]) {
    expect(stdout + stderr).toContain(shown);
  }
  expect([server.calls, leaksIn(stdout + stderr)]).toEqual([[], []]);
});

it("lets no planted secret into a request, the artifact or the debug output", async () => {
  server.script = ({ text }) => leakyModel(text);
  const { stdout, stderr } = await riffle(
    "review",
    branch(LEAKY.base, LEAKY.change, LEAKY.message),
    "--debug",
    "--output",
    "json",
  );
  const sent = JSON.stringify(server.calls);
  expect(sent).toMatch(/export function openClient.*Far away/s);
  expect(JSON.parse(stdout).findings.map(({ source }) => source)).toContain("model");
  expect(leaksIn(sent + stdout + stderr)).toEqual([]);
});
