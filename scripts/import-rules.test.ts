import { expect, test } from "vitest";
import { forgeFaults, importFaults } from "./import-rules.ts";

const faults = (...pairs: string[]) =>
  importFaults(pairs.map((pair) => ({ from: pair.split(" ")[0], to: pair.split(" ")[1] })));

test("imports that run one way pass", () => {
  expect(
    faults(
      "cli/a.ts functions/review/b.ts",
      "functions/review/b.ts packages/runtime/c.ts",
      "packages/runtime/c.ts packages/models/d.ts",
    ),
  ).toEqual([]);
});

test.each([
  [/against the direction/, "packages/engine/a.ts packages/models/b.ts"],
  [/another function/, "functions/review/a.ts functions/publish/b.ts"],
  [/not product code/, "cli/a.ts test/support/b.ts"],
  [/^cycle/, "cli/x/a.ts cli/y/b.ts", "cli/y/c.ts cli/x/d.ts"],
])("finds %s", (fault, ...pairs) => {
  expect(faults(...pairs)).toEqual([expect.stringMatching(fault)]);
});

test.each([
  ['if (ref.forge === "github") return;', 1],
  ["const sweptAt = { gitlab: 0 };", 1],
  ["const host = settings.github;", 1],
  ['import { connect } from "@riffle/platforms/gitlab/host";', 1],
  ["// As on github.", 0],
  ['const files = [".github/workflows", ".gitlab-ci.yml", "gitlab:acme/policy"];', 0],
])("outside an adapter, %s names a forge %i times", (source, count) => {
  expect(forgeFaults("functions/publish/a.ts", source)).toHaveLength(count);
  expect(forgeFaults("packages/platforms/github/a.ts", source)).toEqual([]);
});
