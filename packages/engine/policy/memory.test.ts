import { expect, test } from "vitest";
import { policyFrom } from "../../../test/support/policy.ts";
import { activeSuppressions, FeedbackType, hides, inScope, MemoryFile } from "./memory.ts";
import { rememberedFor } from "./remembered.ts";

const NOW = new Date("2030-01-01");
const FILE = ".riffle/memory/index.json";

const suppression = (id: string, fields = {}, context = {}) => ({
  id,
  type: "suppression",
  content: `Because of ${id}`,
  metadata: { createdAt: `2029-01-0${id.length}`, relatedFiles: ["src/a.ts"] },
  context: { fingerprint: "0123456789abcdef", feedbackType: "wont_fix", category: "security", ...context },
  ...fields,
});
const file = (...entries: object[]) => JSON.stringify({ version: "1", entries }, null, 1);
const ids = (entries: { id: string }[]) => entries.map(({ id }) => id);

test("unknown types and fields survive", () => {
  const written = {
    version: "1",
    tool: "x",
    entries: [{ id: "a", type: "eval", content: "b", metadata: { tags: ["c"] }, links: [1] }],
  };
  expect(MemoryFile.parse(written)).toEqual(written);
});

test("only entries in force suppress, and a stored copy overrides the file's", async () => {
  const text = file(
    suppression("kept", { expiresAt: "2030-01-02" }),
    suppression("expired", { expiresAt: "2029-12-31T00:00:00Z" }),
    suppression("archived", { status: "archived" }),
    suppression("inactive", {}, { active: false }),
    suppression("forgotten"),
  );
  const policy = await policyFrom(
    { [FILE]: text },
    { storedMemory: [suppression("forgotten", { status: "archived" }), suppression("stored")] },
  );
  expect(ids(activeSuppressions(policy, NOW))).toEqual(["kept", "stored"]);
  const off = await policyFrom({ [FILE]: text, ".riffle.yaml": "memory: {suppressionEnabled: false}" });
  expect([activeSuppressions(off, NOW).length, off.memory.length]).toEqual([0, 5]);
});

test("a bad entry hides nothing and is named; a newer file is not used", async () => {
  const policy = await policyFrom({
    [FILE]: file(
      suppression("a", { expiresAt: "1/2/30" }),
      suppression("b", {}, { fingerprint: "xyz" }),
      suppression("c"),
    ),
  });
  expect(ids(activeSuppressions(policy, NOW))).toEqual(["c"]);
  expect(policy.problems.map(({ key }) => key)).toEqual(["entries[0].expiresAt", "fingerprint"]);
  const newer = await policyFrom({ [FILE]: JSON.stringify({ version: "2", entries: [suppression("a")] }) });
  expect(newer).toMatchObject({ memory: [], problems: [{ level: "error", key: "version" }] });
});

test("only an accepted risk hides a serious finding", () => {
  const hiding = (severity) => FeedbackType.options.filter((type) => hides(type, severity));
  expect(["critical", "major", "minor", "info"].map(hiding)).toEqual([
    ["accepted_risk"],
    ["accepted_risk"],
    FeedbackType.options,
    FeedbackType.options,
  ]);
});

test.each([
  ["file", "src/auth/a.ts", ["src/auth/a.ts"]],
  ["subsystem", "src/auth/a.ts", ["src/auth/a.ts", "src/auth/x/b.ts"]],
  ["subsystem", "lib/y/a.ts", ["lib/x/a.ts"]],
  ["global", "a.ts", ["src/auth/a.ts", "src/auth/x/b.ts", "src/db/a.ts", "lib/x/a.ts"]],
])("scope %s of %s", (scope, origin, covered) => {
  const paths = ["src/auth/a.ts", "src/auth/x/b.ts", "src/db/a.ts", "lib/x/a.ts"];
  expect(paths.filter((path) => inScope({ scope, files: [origin] }, path))).toEqual(covered);
});

test("decisions reach the files that they concern, and our suppressions do not", async () => {
  const decision = (id: string, relatedFiles?: string[]) => ({
    id,
    type: "decision",
    content: id,
    metadata: { relatedFiles },
  });
  const policy = await policyFrom({
    [FILE]: file(
      decision("everywhere"),
      decision("glob", ["src/**"]),
      decision("elsewhere", ["a.ts"]),
      suppression("s"),
    ),
  });
  expect(ids(rememberedFor(policy, ["src/a.ts"], NOW))).toEqual(["glob", "everywhere"]);
});

test("River Review's suppressions become guidance, which is said once", async () => {
  const policy = await policyFrom({ ".river/memory/index.json": file(suppression("a"), suppression("b")) });
  expect(policy.problems).toMatchObject([
    { level: "warning", message: expect.stringContaining("cannot match") },
  ]);
  expect(rememberedFor(policy, ["src/a.ts"], NOW)[0].text).toBe(
    "(dismissed before, in src/a.ts) Because of a",
  );
});
