import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { parse, parseAllDocuments } from "yaml";
import { removeScratchFolders, scratchFolder } from "./support/git-folder.ts";

afterAll(removeScratchFolders);

describe("the GitLab template", () => {
  const [{ spec }, { riffle: job }] = parseAllDocuments(readFileSync("ci/gitlab.yml", "utf8")).map((each) =>
    each.toJS(),
  );
  const EVENTS = {
    branch: { CI_PIPELINE_SOURCE: "push", CI_COMMIT_BRANCH: "topic", CI_OPEN_MERGE_REQUESTS: "acme/shop!1" },
    "merge request": { CI_PIPELINE_SOURCE: "merge_request_event", CI_OPEN_MERGE_REQUESTS: "acme/shop!1" },
  };

  function holds(condition, variables) {
    return condition.split(" && ").every((term) => {
      const [, name, value] = /^\$(\w+)(?: == "(.*)")?$/.exec(term);
      return value === undefined ? variables[name] : variables[name] === value;
    });
  }

  /** The jobs of each pipeline that a push makes. GitLab makes none whose jobs are all in .pre or .post. */
  function pipelines(testsRunIn, stage = spec.inputs.stage.default) {
    const made = Object.entries(EVENTS).map(([kind, variables]) => [
      kind,
      [
        ...(kind === testsRunIn ? [{ name: "tests", stage: "test" }] : []),
        ...(job.rules.some((rule) => holds(rule.if, variables)) ? [{ name: "riffle", stage }] : []),
      ],
    ]);
    return Object.fromEntries(
      made
        .filter(([, jobs]) => jobs.some((each) => ![".pre", ".post"].includes(each.stage)))
        .map(([kind, jobs]) => [kind, jobs.map(({ name }) => name)]),
    );
  }

  test.each(Object.keys(EVENTS))("joins the %s pipeline that has the tests, and makes no other", (kind) => {
    expect(job.stage).toBe("$[[ inputs.stage ]]");
    expect(pipelines(kind)).toEqual({ [kind]: ["tests", "riffle"] });
    expect(Object.values(pipelines(kind, "test"))).toContainEqual(["riffle"]);
  });

  test.each([
    ["push", "--automatic "],
    ["web", ""],
  ])("in a %s pipeline, reviews each open merge request and fails if any review does", (source, option) => {
    const bin = scratchFolder();
    const command =
      '#!/bin/sh\nfor url; do [ $url = --automatic ] && printf "%s " $url; done; echo "$url"; case $url in */1) exit 2;; esac\n';
    mkdirSync(join(bin, "installed"));
    writeFileSync(join(bin, "installed/riffle"), command, { mode: 0o755 });
    const npm = `#!/bin/sh\nmkdir node_modules && ln -s "${bin}/installed" node_modules/.bin\n`;
    writeFileSync(join(bin, "npm"), npm, { mode: 0o755 });
    const { status, stdout } = spawnSync("sh", ["-ec", job.script.join("\n")], {
      encoding: "utf8",
      env: {
        PATH: `${bin}:${process.env.PATH}`,
        TMPDIR: bin,
        CI_PIPELINE_SOURCE: source,
        CI_SERVER_URL: "http://127.0.0.1:1/gitlab",
        CI_OPEN_MERGE_REQUESTS: "acme/platform/shop!1,acme/shop!22",
      },
    });
    expect(stdout.trim().split("\n")).toEqual([
      `${option}http://127.0.0.1:1/gitlab/acme/platform/shop/-/merge_requests/1`,
      `${option}http://127.0.0.1:1/gitlab/acme/shop/-/merge_requests/22`,
    ]);
    expect(status).toBe(2);
  });
});

test("the GitHub template has only triggers that a public repository allows, and names no model without its key", () => {
  const { on, jobs } = parse(readFileSync("ci/github-workflow.yml", "utf8"));
  expect(Object.keys(on)).toEqual(["pull_request", "workflow_dispatch"]);
  expect(jobs.review.steps).toHaveLength(1);
  expect(jobs.review.steps[0].with.model).toContain("github.secret_source == 'Actions' &&");
});
