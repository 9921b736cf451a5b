import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { COMMANDS } from "../../cli/commands.ts";
import { startModelServer } from "../simulators/model.ts";
import { startSimulator } from "../simulators/start.ts";
import { gitFolder, removeScratchFolders, scratchFolder } from "../support/git-folder.ts";
import { scriptedAnswer } from "../support/scripted-answers.ts";

const fee = (body) => ({ "fee.js": `export function computeFee(amount) {\n  ${body}\n}\n` });
const START = {
  ...fee("return amount;"),
  "cart.js": 'import { computeFee } from "./fee.js";\nexport const total = () => computeFee(7);\n',
};
const BROKEN = fee("return amount / 0;");
const model = await startModelServer(({ text }) => scriptedAnswer(text, [{ quote: "amount / 0" }]));

/** Resolves whatever the exit code is. */
function run(command, args, cwd, env = {}) {
  const options = { cwd, env: { ...process.env, ...model.env, RIFFLE_DATA_DIR: scratchFolder(), ...env } };
  return promisify(execFile)(command, args, options).then(
    (result) => ({ code: 0, ...result }),
    (failure) => failure,
  );
}

async function npm(cwd, ...args) {
  const { code, stderr } = await run("npm", [...args, "--no-audit", "--no-fund"], cwd);
  expect(code, stderr).toBe(0);
}

const sources = {
  async "npm pack"() {
    const folder = scratchFolder();
    await npm(".", "pack", "--pack-destination", folder);
    return join(folder, readdirSync(folder)[0]);
  },
  async "a git URL"() {
    const copy = gitFolder();
    const { stdout } = await run(
      "git",
      ["ls-files", "-z", "--cached", "--others", "--exclude-standard"],
      ".",
    );
    for (const path of stdout.split("\0").filter(existsSync)) cpSync(path, join(copy.root, path));
    copy.commit({});
    return `git+file://${copy.root}`;
  },
};
const installed = {};

beforeAll(async () => {
  for (const [name, source] of Object.entries(sources)) {
    const spec = await source();
    const project = scratchFolder();
    await npm(project, "install", "--prefix", ".", spec);
    installed[name] = { spec, bin: join(project, "node_modules/.bin") };
  }
});

afterAll(async () => {
  await model.close();
  removeScratchFolders();
});

describe.each(Object.keys(sources))("installed from %s", (source) => {
  const riffle = () => join(installed[source].bin, "riffle");

  test("every command loads", async () => {
    for (const name of Object.keys(COMMANDS))
      expect(await run(riffle(), [name, "--help"], scratchFolder())).toMatchObject({ code: 0, stderr: "" });
  });

  test("riffle review has its grammars and skills", async () => {
    const repo = gitFolder(START);
    repo.write(BROKEN);
    const { stdout, stderr } = await run(riffle(), ["review", "--output=json"], repo.root);
    expect(stderr).toBe("");
    const { status, findings, context, plan } = JSON.parse(stdout);
    expect([status, findings.length]).toEqual(["complete", 1]);
    expect(context).toContainEqual(
      expect.objectContaining({ path: "cart.js", reason: expect.stringContaining("computeFee") }),
    );
    expect([...plan.selectedSkills, ...plan.skippedSkills].map(({ id }) => id)).toContain("release-safety");
  });

  test("riffle serve reviews a pull request", async () => {
    const sim = await startSimulator("github");
    const env = { ...process.env, ...sim.env, ...model.env, RIFFLE_DATA_DIR: scratchFolder() };
    const server = spawn(riffle(), ["serve", "--port=0"], { cwd: scratchFolder(), env });
    try {
      const [line] = await once(createInterface(server.stdout), "line");
      const change = sim.createRepository({ files: START }).open({ files: BROKEN });
      await sim.webhooks.deliver(/http:\S+/.exec(line)[0]);
      await vi.waitFor(() => expect(change.threads()).toMatchObject([{ line: 2 }]), { timeout: 60_000 });
    } finally {
      server.kill("SIGKILL");
      await sim.close();
    }
  });
});

test.each([
  [
    "converges on a fix",
    `fs.writeFileSync("fee.js", ${JSON.stringify(fee("return amount / 2;")["fee.js"])})`,
    0,
    ["REVISE_REQUIRED", "CONVERGED"],
  ],
  ["gives up without one", "", 2, Array(4).fill("REVISE_REQUIRED")],
])("the example loop %s", async (_, fix, code, signals) => {
  const repo = gitFolder(START);
  repo.write(BROKEN);
  const fixer = `assert.equal(JSON.parse(fs.readFileSync(0))[0].path, "fee.js"); ${fix}`;
  const PATH = installed["npm pack"].bin + delimiter + process.env.PATH;
  expect(
    await run("node", [resolve("agents/loop.mjs"), "node", "-e", fixer], repo.root, { PATH }),
  ).toMatchObject({ code, stdout: `${signals.join("\n")}\n` });
});

test("the Action's step posts once, however often it runs", async () => {
  const sim = await startSimulator("github", { auth: "token" });
  const change = sim.createRepository({ files: START }).open({ files: BROKEN });
  const action = parse(readFileSync("action.yml", "utf8"));
  const step = action.runs.steps.find(({ id }) => id === "review");
  const given = {
    url: `${sim.url}/${change.repository.ref.path}/pull/${change.number}`,
    "github-token": sim.env.GITHUB_TOKEN,
    ...{ model: "scripted", "api-key": "test", "base-url": model.url, "fail-on": "major" },
  };
  const inputs = Object.entries(step.env).map(([variable, expression]) => {
    const name = /inputs\.([\w-]+)/.exec(expression)[1];
    return [variable, given[name] ?? action.inputs[name].default ?? ""];
  });
  const temp = scratchFolder();
  const env = {
    ...Object.fromEntries(Object.keys(model.env).map((name) => [name, ""])),
    ...Object.fromEntries(inputs),
    ...{
      GITHUB_API_URL: sim.url,
      GITHUB_EVENT_NAME: "pull_request_target",
      RUNNER_TEMP: temp,
      RIFFLE_DATA_DIR: "",
    },
    ...{ GITHUB_OUTPUT: join(temp, "output"), GITHUB_STEP_SUMMARY: join(temp, "summary") },
  };
  for (const _ of [1, 2]) {
    writeFileSync(env.GITHUB_OUTPUT, "");
    const { code, stderr } = await run("bash", ["-c", step.run], ".", env);
    expect(code, stderr).toBe(2);
  }
  expect([change.threads().length, change.comments().length]).toEqual([1, 1]);
  expect(readFileSync(env.GITHUB_STEP_SUMMARY, "utf8")).toContain("fee.js:2");
  const artifact = readFileSync(env.GITHUB_OUTPUT, "utf8").trim().replace("artifact=", "");
  expect(JSON.parse(readFileSync(artifact, "utf8")).findings).toMatchObject([{ state: "open" }]);
  await sim.close();
});

test("the GitLab job's script posts and writes its report", async () => {
  const sim = await startSimulator("gitlab");
  const change = sim.createRepository({ files: START }).open({ files: BROKEN });
  const job = parseAllDocuments(readFileSync("ci/gitlab.yml", "utf8"))[1].toJS().riffle;
  const project = scratchFolder();
  const { code, stderr } = await run("sh", ["-ec", job.script.join("\n")], project, {
    ...sim.env,
    TMPDIR: scratchFolder(),
    INPUT_PACKAGE: installed["npm pack"].spec,
    INPUT_FAIL_ON: "critical",
    CI_PROJECT_DIR: project,
    CI_MERGE_REQUEST_PROJECT_URL: `${sim.url}/${change.repository.ref.path}`,
    CI_MERGE_REQUEST_IID: String(change.number),
  });
  expect(code, stderr).toBe(0);
  expect(change.threads()).toHaveLength(1);
  expect(JSON.parse(readFileSync(join(project, job.artifacts.reports.codequality), "utf8"))).toHaveLength(1);
  await sim.close();
});
