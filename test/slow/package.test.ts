import { execFile, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { COMMANDS } from "../../cli/commands.ts";
import manifest from "../../package.json" with { type: "json" };
import { listen } from "../simulators/listen.ts";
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

/** Runs the Action's install step against a private repository's release, which holds the packed command. */
async function installStep({ damage = "", ...env } = {}) {
  const { spec } = installed["npm pack"];
  const [name, bytes] = [basename(spec), readFileSync(spec)];
  const files = {
    [name]: bytes,
    SHA256SUMS: `${createHash("sha256").update(bytes).update(damage).digest("hex")}  ${name}\n`,
  };
  const storage = await listen(async ({ url, headers }) =>
    headers.has("authorization") ? new Response(null, { status: 400 }) : new Response(files[basename(url)]),
  );
  const api = await listen(async ({ url, headers }) => {
    if (headers.get("authorization") !== "Bearer dummy") return new Response(null, { status: 404 });
    if (headers.get("accept") === "application/octet-stream")
      return Response.redirect(`${storage.origin}/${basename(url)}`);
    const assets = Object.keys(files).map((file) => ({ name: file, url: `${api.origin}/assets/${file}` }));
    const isTag = url.endsWith(`/repos/acme/riffle/releases/tags/v${manifest.version}`);
    return Response.json({ assets }, { status: isTag ? 200 : 404 });
  });
  const step = parse(readFileSync("action.yml", "utf8")).runs.steps.find(({ id }) => id === "install");
  const output = join(scratchFolder(), "output");
  const result = await run("bash", ["-c", step.run], ".", {
    ...{ ACTION_REPOSITORY: "acme/riffle", INPUT_RELEASE_TOKEN: "dummy", INPUT_PACKAGE: "" },
    ...{ GITHUB_API_URL: api.origin, GITHUB_OUTPUT: output, RUNNER_TEMP: scratchFolder(), ...env },
  });
  await Promise.all([api.close(), storage.close()]);
  return {
    ...result,
    command: result.code === 0 && readFileSync(output, "utf8").trim().replace("command=", ""),
  };
}

test("the Action installs no release that is hidden or damaged, and a package of the workspace's if told to", async () => {
  const refused = (words) => ({ code: 1, stderr: expect.stringContaining(words) });
  expect(await installStep({ INPUT_RELEASE_TOKEN: "other" })).toMatchObject(refused("give a release-token"));
  expect(await installStep({ damage: "x" })).toMatchObject(refused("does not match its SHA256SUMS"));
  const { spec } = installed["npm pack"];
  const own = {
    INPUT_RELEASE_TOKEN: "other",
    GITHUB_WORKSPACE: dirname(spec),
    INPUT_PACKAGE: `./${basename(spec)}`,
  };
  expect((await run((await installStep(own)).command, ["--version"], ".")).stdout).toBe(
    `${manifest.version}\n`,
  );
});

test("the pre-commit hook's command stops a commit with a P2, and passes its fix", async () => {
  const [{ entry, args }] = parse(readFileSync(".pre-commit-hooks.yaml", "utf8"));
  const repo = gitFolder(START);
  const PATH = installed["npm pack"].bin + delimiter + process.env.PATH;
  for (const [files, code] of [
    [BROKEN, 2],
    [fee("return amount / 2;"), 0],
  ]) {
    repo.write(files);
    repo.git("add", ".");
    expect(await run("sh", ["-c", [entry, ...args].join(" ")], repo.root, { PATH })).toMatchObject({ code });
  }
});

test("the Action's step posts once, however often it runs", async () => {
  const sim = await startSimulator("github", { auth: "token" });
  const change = sim.createRepository({ files: START }).open({ files: BROKEN });
  const action = parse(readFileSync("action.yml", "utf8"));
  const { command } = await installStep();
  const step = action.runs.steps.find(({ id }) => id === "review");
  const given = {
    url: `${sim.url}/${change.repository.ref.path}/pull/${change.number}`,
    "github-token": sim.env.GITHUB_TOKEN,
    ...{ model: "scripted", "api-key": "test", "base-url": model.url, "fail-on": "major" },
  };
  const inputs = Object.entries(step.env).map(([variable, expression]) => {
    if (variable === "INSTALLED") return [variable, command];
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
