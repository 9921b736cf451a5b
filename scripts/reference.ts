import { Artifact } from "@riffle/engine/artifact/artifact";
import { ConfigFile } from "@riffle/engine/policy/central-config";
import { Config } from "@riffle/engine/policy/config";
import { flatten } from "@riffle/engine/policy/resolve-config";
import { type SchemaKey, settingKeys } from "@riffle/engine/policy/schema-keys";
import { SETTINGS } from "@riffle/runtime/settings/catalog";
import * as z from "zod";

type JsonSchema = SchemaKey["schema"];

const INTRODUCTION = `<!-- Written by \`npm run reference\` from packages/engine/policy/config.ts. Do not edit. -->

# Configuration

A repository's settings are in \`.riffle.yaml\` (or \`.yml\`, or \`.json\`) at its top. Every key is optional. \`riffle init\` writes a start, and \`riffle config\` checks the files and prints each value with its origin.

\`\`\`yaml
review:
  language: ja
exclude:
  files: ["testdata/**", "*.golden"]
gate:
  failOn: critical
\`\`\`

[Policy](policy.md) covers precedence, errors, globs and what a server lets a repository set. For completion in an editor, point it at [config.schema.json](../schemas/config.schema.json).`;

const code = (value: unknown) => `\`${typeof value === "string" ? value : JSON.stringify(value)}\``;

function valuesOf(schema: JsonSchema | boolean | undefined | (JsonSchema | boolean)[]): string {
  if (typeof schema !== "object" || Array.isArray(schema)) return "";
  const { anyOf, type, minimum, maximum } = schema;
  if (anyOf) return anyOf.map(valuesOf).join(", or ");
  if (schema.const !== undefined) return code(schema.const);
  if (schema.enum) return schema.enum.map(code).join(", ");
  if (type === "array") return `list of ${valuesOf(schema.items)}`;
  if (type === "object")
    return `${valuesOf(schema.additionalProperties)} for each of ${valuesOf(schema.propertyNames)}`;
  if (minimum !== undefined) return `${minimum.toLocaleString("en")} to ${maximum?.toLocaleString("en")}`;
  return type === "boolean" ? "`true` or `false`" : "text";
}

function configurationPage(): string {
  const defaults = new Map(flatten(Config.parse({})));
  const sections = new Map<string, string[]>();
  for (const { key, schema } of settingKeys(Config)) {
    const section = key.slice(0, key.indexOf("."));
    const cells = [
      code(key),
      valuesOf(schema),
      defaults.has(key) ? code(defaults.get(key)) : "",
      schema.description,
    ];
    sections.set(section, [...(sections.get(section) ?? []), `| ${cells.join(" | ")} |`]);
  }
  const tables = [...sections].map(([name, rows]) =>
    [`## ${name}\n`, "| Key | Values | Default | Meaning |", "|---|---|---|---|", ...rows].join("\n"),
  );
  return `${[INTRODUCTION, ...tables].join("\n\n")}\n`;
}

const SETTINGS_INTRODUCTION = `<!-- Written by \`npm run reference\` from packages/runtime/settings/table.ts and the forges' descriptors. Do not edit. -->

# Settings

These are the operator's settings. A repository's own [configuration](configuration.md) can never set an endpoint or a credential, or raise a budget.

| Where Riffle runs | Where it reads them |
|---|---|
| AWS | Only the functions named below are given a setting. One marked *secret* or *stored* is an SST secret of that name; the others go under \`environment\` in \`infra/settings.ts\`. |
| \`riffle serve\`, other local commands | The environment, then \`settings.json\` in the data folder. \`riffle setup\` writes that file, readable by its owner alone. |
| A command with \`--stage\` | What the stage was last deployed with, found in the account and region of your AWS profile. The shell's own Riffle settings are not used. |

An empty setting counts as unset. A wrong one stops Riffle at its start, with the setting's name. Lists are separated by commas. One forge is enough. Without \`RIFFLE_MODEL\` no code is sent to any model, whatever keys are set, and only the model-free checks run.`;

function settingsPage(): string {
  const tables = [...new Set(SETTINGS.map(({ section }) => section))].map((title) => {
    const rows = SETTINGS.filter(({ section }) => section === title).map((entry) => {
      const { name, type, stored, fallback, about, readers, replacedBy } = entry;
      const value = String(type.safeParse(undefined).data ?? "");
      const mark = stored ? ` *${stored === "secret" ? stored : "stored"}*` : "";
      const functions = readers.join(", ") + (replacedBy ? `, unless given ${code(replacedBy)}` : "");
      return `| ${code(name)}${mark} | ${fallback ?? (value && code(value))} | ${about} | ${functions} |`;
    });
    return [
      `## ${title}\n`,
      "| Setting | Default | Meaning | Functions |",
      "|---|---|---|---|",
      ...rows,
    ].join("\n");
  });
  return `${[SETTINGS_INTRODUCTION, ...tables].join("\n\n")}\n`;
}

/** Editors should accept what Riffle does: a section that is left out or blank, and one item for a list. */
function configSchema(): JsonSchema {
  const schema = z.toJSONSchema(ConfigFile, { io: "input", target: "draft-7" });
  const loosen = (node: JsonSchema) => {
    delete node.required;
    if (node.type === "array" && typeof node.items === "object" && !Array.isArray(node.items)) {
      Object.assign(node, { type: ["array", "string", "null"] });
    } else if (node.type === "object") Object.assign(node, { type: ["object", "null"] });
    const children = [
      ...Object.values(node.properties ?? {}),
      ...(node.anyOf ?? []),
      node.additionalProperties,
    ];
    for (const child of children) if (typeof child === "object") loosen(child);
  };
  loosen(schema);
  return schema;
}

const json = (title: string, schema: JsonSchema) => `${JSON.stringify({ title, ...schema }, null, 2)}\n`;

/** Each generated file's text, by its path in the repository. */
export function referenceFiles(): Record<string, string> {
  return {
    "docs/configuration.md": configurationPage(),
    "docs/settings.md": settingsPage(),
    "schemas/config.schema.json": json("Riffle configuration", configSchema()),
    "schemas/artifact.schema.json": json(
      "Riffle review artifact",
      z.toJSONSchema(Artifact, { io: "input", target: "draft-7" }),
    ),
  };
}
