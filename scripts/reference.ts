import { Artifact } from "@riffle/engine/artifact/artifact";
import { ConfigFile } from "@riffle/engine/policy/central-config";
import { Config } from "@riffle/engine/policy/config";
import { flatten } from "@riffle/engine/policy/resolve-config";
import { type SchemaKey, settingKeys } from "@riffle/engine/policy/schema-keys";
import { SETTINGS } from "@riffle/runtime/settings/catalog";
import { Command } from "commander";
import * as z from "zod";
import { COMMANDS } from "../cli/commands.ts";

type JsonSchema = SchemaKey["schema"];

const NOTICE = "<!-- Written by `npm run reference`. Do not edit. -->";

const INTRODUCTION = `# Configuration

These are the keys of \`.riffle.yaml\`, with their values and defaults. All are optional: \`gate.failOn\` is written \`gate: { failOn: major }\`. See [Policy](policy.md) for precedence and globs, and [config.schema.json](../schemas/config.schema.json) for an editor.`;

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

/** Entries are `[heading, line]`. Lines under one heading stay together. */
function page(introduction: string, entries: [string, string][]): string {
  const sections = [...new Set(entries.map(([heading]) => heading))].map((title) => {
    const lines = entries.filter(([heading]) => heading === title).map(([, line]) => line);
    return `## ${title}\n\n${lines.join("\n")}`;
  });
  return `${[NOTICE, introduction, ...sections].join("\n\n")}\n`;
}

function entry(name: string, facts: (string | false | undefined)[], meaning = ""): string {
  const known = facts.filter(Boolean).join("; ");
  return `- ${code(name)}${known && ` (${known})`}: ${meaning}`;
}

function configurationPage(): string {
  const defaults = new Map(flatten(Config.parse({})));
  return page(
    INTRODUCTION,
    [...settingKeys(Config)].map(({ key, schema }) => {
      const value = String(defaults.get(key) ?? "");
      const values = schema.type !== "boolean" && valuesOf(schema).replace(" of text", "");
      const facts = [values, value && `default ${code(value)}`];
      return [key.slice(0, key.indexOf(".")), entry(key, facts, schema.description)];
    }),
  );
}

const SETTINGS_INTRODUCTION = `# Settings

These are the operator's. An empty one is unset, a wrong one stops Riffle at its start, and lists take commas. Without \`RIFFLE_MODEL\`, no code goes to any model.

- **On AWS,** one marked *secret* or *stored* is an SST secret of that name, and the others go under \`environment\` in \`infra/settings.ts\`. A function gets [only those that it needs](security.md#what-each-function-holds).
- **Locally,** they come from the environment, then from \`settings.json\` in the data folder, which \`riffle setup\` writes for its owner alone.
- **With \`--stage\`,** a command uses what the stage was last deployed with, and not the shell's.`;

function settingsPage(): string {
  return page(
    SETTINGS_INTRODUCTION,
    SETTINGS.map(({ section, name, type, stored, fallback, about }) => {
      const value = String(type.safeParse(undefined).data ?? "");
      const shown = fallback ?? (value && code(value));
      const mark = stored && (stored === "secret" ? "*secret*" : "*stored*");
      return [section, entry(name, [mark, shown && `default: ${shown}`], about)];
    }),
  );
}

async function optionsPage(): Promise<string> {
  const explained = new Set<string>();
  const sections: string[] = [];
  function describe(command: Command, path: string): void {
    const usage = command.registeredArguments.map((each) =>
      each.required ? ` <${each.name()}>` : ` [${each.name()}]`,
    );
    const repeated: string[] = [];
    const lines = command.options.flatMap(({ flags, long, description, argChoices, defaultValue }) => {
      const facts = [
        argChoices?.map(code).join(", "),
        defaultValue !== undefined && `default ${code(defaultValue)}`,
      ];
      const line = entry(flags, facts, description);
      const isRepeat = explained.has(line);
      explained.add(line);
      if (isRepeat) repeated.push(code(long));
      return isRepeat ? [] : line;
    });
    if (repeated.length > 0) lines.push(`- As above: ${repeated.join(", ")}`);
    const heading = `${command.parent ? "###" : "##"} ${code(path + usage.join(""))}`;
    sections.push(
      heading,
      `${command.description().replace(/^./, (first) => first.toUpperCase())}.`,
      lines.join("\n"),
    );
    for (const step of command.commands) describe(step, `${path} ${step.name()}`);
  }
  for (const [name, { summary, load }] of Object.entries(COMMANDS)) {
    const command = new Command(name).description(summary);
    await (await load()).define(command);
    describe(command, name);
  }
  return `${[NOTICE, "# Commands and options of `riffle`", ...sections.filter(Boolean)].join("\n\n")}\n`;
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
export async function referenceFiles(): Promise<Record<string, string>> {
  return {
    "docs/configuration.md": configurationPage(),
    "docs/options.md": await optionsPage(),
    "docs/settings.md": settingsPage(),
    "schemas/config.schema.json": json("Riffle configuration", configSchema()),
    "schemas/artifact.schema.json": json(
      "Riffle review artifact",
      z.toJSONSchema(Artifact, { io: "input", target: "draft-7" }),
    ),
  };
}
