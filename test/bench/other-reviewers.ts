// Other reviewers' files in public repositories: whether each loads with its vendor's scope, however it is saved.
import "./support/setup.ts";
import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { loadPolicy } from "@riffle/engine/policy/load";
import { ownerOf, READERS } from "@riffle/engine/policy/rules/readers";
import { selectRules } from "@riffle/engine/policy/rules/select";
import { gitRepository } from "@riffle/platforms/git/repository";
import { cloneOf, git } from "./support/clones.ts";
import { isChosen, needs } from "./support/options.ts";

needs("other reviewers' files", "repos");

/** A file, or `file#words of one rule in it`, with paths that it covers and, after `!`, paths that it does not. */
const EXPECTED: Record<string, Record<string, Record<string, string>>> = {
  CodeRabbit: {
    "trpc/trpc@340811ba53": {
      ".coderabbit.yaml#valid tRPC routers":
        "packages/openapi/test/routers/a/b.ts !packages/openapi/src/a.ts",
    },
    "NVIDIA/NeMo-Agent-Toolkit@201f3dcc9d": {
      ".coderabbit.yaml#agent-facing wording": "skills/a/SKILL.md !docs/skills/a.md",
      ".coderabbit.yaml#`nat_` prefix": "pyproject.toml examples/a/pyproject.toml !setup.py",
    },
    "PalisadoesFoundation/talawa-api@7b1a04c956": {
      ".coderabbit.yaml#Pattern for Field Resolvers":
        "test/graphql/types/User/name/a.test.ts !test/graphql/types/User/Query/a.test.ts",
      ".coderabbit.yaml#Pattern for GraphQL Operations":
        "test/graphql/types/Query/a.test.ts !test/graphql/types/User/a.test.ts",
    },
  },
  "PR-Agent": {
    "Codium-ai/pr-agent-settings@05f29d5": { "best_practices.md": "a.py src/b.ts" },
    "HeyFlutter-Team/ai-code-reviewer@7751a38d71": { "best_practices.md": "lib/main.dart" },
    "ADO-Asana-Sync/sync-engine@1f72d5eb4a": { ".pr_agent.toml": "!main.go" },
  },
  Greptile: {
    "BrainBlend-AI/atomic-agents@f849087b26": {
      "greptile.json#maintain backward compatibility": "atomic-agents/atomic_agents/a.py !atomic-forge/a.py",
      "greptile.json#Example code": "atomic-examples/a/b.py !atomic-examples/a/b.md",
      "greptile.json#line length of 127": "setup.py docs/a.md",
    },
    "onyx-dot-app/onyx@a7d66a8b77": {
      ".greptile/config.json#Never raise HTTPException": "backend/onyx/a.py !backend/a.sql !web/a.py",
      ".greptile/rules.md": "backend/a.py web/a.ts",
      "web/tests/README.md": "web/src/a.tsx !backend/a.py",
    },
  },
  Bugbot: {
    "FairwindsOps/gemini@5ae191d774": {
      ".cursor/BUGBOT.md": "main.go pkg/kube/a.go",
      "pkg/.cursor/BUGBOT.md": "pkg/kube/a.go !main.go",
    },
    "getsentry/sentry-javascript@f7a6cc0c22": { ".cursor/BUGBOT.md": "packages/core/src/a.ts" },
  },
  Gemini: {
    "2718labs/2718lab-devkit@68fa791b54": { ".gemini/styleguide.md": "src/a.py" },
    "flutter/devtools@054c817534": { ".gemini/styleguide.md": "packages/devtools_app/lib/a.dart" },
  },
  Cursor: {
    "1inch/swap-vm@0817db4a61": {
      ".cursor/rules/00-base.mdc": "src/A.sol",
      ".cursor/rules/foundry-tests.mdc": "test/a/A.t.sol !src/A.sol !src/test/A.sol",
      ".cursor/rules/security-review.mdc": "!README.md",
    },
    "trpc/trpc@340811ba53": {
      ".cursor/rules/coding-guidelines.mdc": "a.ts www/docs/a.mdx !package.json",
      ".cursor/rules/react-query-tests.mdc": "packages/react-query/test/a.test.tsx !packages/next/a.test.tsx",
    },
    "Doist/todoist-mcp@e52a4a1ae4": { ".cursor/rules/typescript.mdc": "src/a.ts README.md" },
  },
  Copilot: {
    "Azure/alzlib@5f1813785e": {
      ".github/instructions/go.instructions.md": "a.go cache/b.go go.sum !README.md",
      ".github/instructions/conventional-commit.instructions.md": "!a.go",
    },
    "microsoft/vscode-python@757def8f84": {
      ".github/instructions/testing-workflow.instructions.md": "src/test/a/b.ts !src/client/a.ts",
      ".github/instructions/python-quality-checks.instructions.md":
        "python_files/a.py !build/python_files/a.py",
    },
  },
};

const SCOPE_LINE = /^( *(?:- )?(?:path|globs|applyTo): )(.*)$/gm;
const VARIANTS: Record<string, (text: string) => string> = {
  CRLF: (text) => text.replace(/\r?\n/g, "\r\n"),
  "byte-order mark": (text) => `\ufeff${text}`,
  "unquoted globs": (text) => text.replace(SCOPE_LINE, (_, key, globs) => key + globs.replace(/["']/g, "")),
};

const isForeign = (path: string) => READERS.some((one) => one.vendor && ownerOf(one, path) !== undefined);

async function load(clone: string, commit: string, changedPaths: string[], save = (text: string) => text) {
  const { list, read } = gitRepository(clone);
  let edited = 0;
  const resaved = async (commit: string, paths: readonly string[]) => {
    const files = await read(commit, paths);
    for (const [path, bytes] of [...files].filter(([path]) => isForeign(path))) {
      files.set(path, Buffer.from(save(Buffer.from(bytes).toString())));
      if (Buffer.compare(bytes, files.get(path)!)) edited++;
    }
    return files;
  };
  const { rules, problems } = await loadPolicy({ repository: { list, read: resaved }, commit, changedPaths });
  return { rules, problems: problems.filter(({ file }) => isForeign(file)), edited };
}

const rows = [];
for (const [vendor, repositories] of Object.entries(EXPECTED)) {
  for (const [source, scopes] of Object.entries(repositories).filter(([source]) => isChosen(source))) {
    const [name, revision] = source.split("@");
    const clone = cloneOf(name);
    if (!existsSync(clone)) throw new Error(`Clone ${name} into ${clone}.`);
    const commit = git(clone, "rev-parse", revision);
    const probes = Object.entries(scopes).flatMap(([rule, paths]) =>
      paths.split(" ").map((path) => ({ rule, path: path.replace("!", ""), covered: path[0] !== "!" })),
    );
    const paths = probes.map(({ path }) => path);
    const { rules, problems } = await load(clone, commit, paths);
    const wrong = probes.filter(({ rule, path, covered }) => {
      const [file, words = ""] = rule.split("#");
      git(clone, "cat-file", "-e", `${commit}:${file}`);
      const named = rules.filter((one) => one.path === file && one.text.includes(words));
      return selectRules(named, [path], () => new Set()).lines.length > 0 !== covered;
    });
    const faults = [...wrong, ...problems].map((fault) => JSON.stringify(fault));
    let variants = 0;
    for (const [variant, save] of Object.entries(VARIANTS)) {
      const { edited, ...read } = await load(clone, commit, paths, save);
      variants += edited;
      if (!isDeepStrictEqual(read, { rules, problems })) faults.push(`read differently with ${variant}`);
    }
    for (const fault of faults) console.error(`${name}: ${fault}`);
    if (faults.length > 0) process.exitCode = 1;
    rows.push({ vendor, name, scopes: probes.length, variants, faults: faults.length });
  }
}
console.table(rows);
