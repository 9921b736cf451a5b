import { createHash } from "node:crypto";
import { review } from "@riffle/engine/review";
import { memoryCache } from "../../support/memory-cache.ts";
import { type Files, MemoryRepository } from "../../support/memory-repository.ts";
import { policyFrom } from "../../support/policy.ts";
import { scriptedModels } from "../../support/scripted-answers.ts";

const PACKAGES = 4000;

/** Five lines a package, of which an update changes three: 11 packages make 33 lines. */
function lockFile(updated: number): string {
  const entries = Array.from({ length: PACKAGES }, (_, n) => {
    const version = n % 350 === 0 && n / 350 < updated ? "1.1.0" : "1.0.0";
    const integrity = `sha512-${createHash("sha512").update(`${n}@${version}`).digest("base64")}`;
    return [
      `node_modules/p${n}`,
      { version, resolved: `https://registry.example/p${n}/-/p${n}-${version}.tgz`, integrity },
    ];
  });
  return `${JSON.stringify({ lockfileVersion: 3, packages: Object.fromEntries(entries) }, null, 2)}\n`;
}

async function inputTokens(edits: Files): Promise<number> {
  const repository = new MemoryRepository();
  const base = repository.commit({
    "package-lock.json": lockFile(0),
    "total.ts": "export const total = 1;\n",
  });
  const diff = repository.diff(
    base,
    repository.commit({ "total.ts": "export const total = 2;\n", ...edits }, base),
  );
  const request = {
    changeId: "1",
    runId: "1",
    diff,
    policy: await policyFrom(),
    earlier: [],
    tokenBudget: 1e6,
  };
  return (await review(request, { repository, cache: memoryCache(), models: scriptedModels([]) })).usage
    .inputTokens;
}

export async function lockFileTokens() {
  const [without, withLock] = [
    await inputTokens({}),
    await inputTokens({ "package-lock.json": lockFile(11) }),
  ];
  return { "input tokens": without, "with 33 changed lock file lines": withLock, added: withLock - without };
}
