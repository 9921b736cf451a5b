import { plantedSecrets } from "../support/planted-secrets.ts";
import { claim, purposeOf, scriptedAnswer } from "../support/scripted-answers.ts";

// A change with a secret of every category in every place from which text reaches a model or a reader.

const PLACES = [
  "added",
  "removed",
  "context",
  "look-up",
  "rule",
  "house rule",
  "title",
  "description",
  "message",
  "answer",
  "reply",
] as const;

export function plantedIn(place: (typeof PLACES)[number]): string {
  return plantedSecrets(place)
    .map(({ line }) => line)
    .join("\n");
}

export const LEAKY = {
  base: {
    "src/old.js": plantedIn("removed"),
    "src/client.js": `export function openClient() {\n${plantedIn("context")}\n}\n`,
    "lib/far.js": `// Far away\n${plantedIn("look-up")}`,
    ".riffle/rules.md": plantedIn("rule"),
    ".reviewer/a.md": plantedIn("house rule"),
  },
  change: {
    "src/old.js": null,
    "app/new.js": `import { openClient } from "../src/client.js";\nopenClient();\n${plantedIn("added")}\n${"// More\n".repeat(200)}`,
  },
  message: `Add a client\n\n${plantedIn("message")}`,
};

/** Asks for a look-up, and puts secrets of its own into its answer. */
export function leakyModel(prompt: string): object {
  if (purposeOf(prompt) !== "find") return scriptedAnswer(prompt, []);
  return {
    summary: plantedIn("answer"),
    findings: [claim({ path: "app/new.js", quote: "openClient();", explanation: plantedIn("answer") })],
    lookUps: [{ kind: "read", path: "lib/far.js", query: null, startLine: 1, endLine: 30 }],
  };
}

/** Markdown escapes are removed first, so that they hide no leak. */
export function leaksIn(output: string): string[] {
  const plain = output.replaceAll("\\", "");
  return PLACES.flatMap((place) =>
    plantedSecrets(place)
      .filter(({ value }) => plain.includes(value))
      .map(({ category }) => `${category} in ${place}`),
  );
}
