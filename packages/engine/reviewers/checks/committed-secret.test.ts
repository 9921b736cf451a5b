import { expect, test } from "vitest";
import { Branch } from "../../../../test/support/engine.ts";
import { plantedSecrets } from "../../../../test/support/planted-secrets.ts";
import { scriptedModels } from "../../../../test/support/scripted-answers.ts";

const token = (place: string) => plantedSecrets(place)[0]!.value;

async function review(files: Record<string, string>) {
  const models = scriptedModels([]);
  const artifact = await new Branch({ "README.md": "Shop\n" }, files).review(models);
  return { artifact, sent: models.prompts.join("\n") };
}

test("secrets that share a mask are each reported on their own line", async () => {
  const { artifact } = await review({ "a.js": `use("${token("a")}");\nuse("${token("b")}");\n` });
  expect(artifact.findings.map(({ line }) => line)).toEqual([1, 2]);
  expect(new Set(artifact.findings.map(({ fingerprint }) => fingerprint)).size).toBe(2);
});

test("code named for credentials is reviewed, masked", async () => {
  const { artifact, sent } = await review({
    "auth/credentials.py": `def check(user):\n    use("${token("a")}")\n    return True\n`,
    "auth/credentials.json": '{ "user": "shopkeeper" }\n',
  });
  expect(artifact.coverage).toMatchObject([{ state: "skipped" }, { state: "reviewed" }]);
  expect(sent).toContain("return True");
  expect(sent).not.toMatch(new RegExp(`${token("a")}|shopkeeper`));
});

test("every password is masked, and only a generated one in production code is reported", async () => {
  const line = 'let password = "Nx8cLp4Hs6yW";\n';
  const { artifact, sent } = await review({
    "compose.yml": "environment:\n  POSTGRES_PASSWORD: postgres\n",
    "examples/demo.js": line,
    "src/api-docs/intro.php": line,
    "src/cut.js": line.replace("yW", "yW..."),
    "src/db.js": line,
    "src/db.py": `def connect():\n    """For instance:\n${line}"""\n${line}`,
    "src/db.test.js": line,
    "src/lib.rs": `#[cfg(test)]\nmod tests {\n${line}}\n`,
  });
  expect(artifact.findings).toMatchObject([
    { path: "src/db.js", priority: "P1" },
    { path: "src/db.py", line: 5 },
  ]);
  expect(sent + JSON.stringify(artifact)).not.toMatch(/Nx8cLp4Hs6yW|: postgres/);
});
