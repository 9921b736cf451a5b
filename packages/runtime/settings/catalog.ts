import { adminTokenSetting } from "@riffle/platforms/delivery";
import { FORGES } from "@riffle/platforms/descriptors";
import { ForgeName } from "@riffle/platforms/event";
import { type FunctionName, SECRET, setting, Text } from "@riffle/platforms/settings";
import { type Environment, type Shape, settingsIn } from "./parse.ts";
import { Resources } from "./resources.ts";
import { MODEL, MODEL_ACCESS, PROXY, ReviewSettings, ServerSettings, SHELL_ONLY } from "./table.ts";

/** `readers` are the functions that are given these settings. The command may read any. */
function section(title: string, readers: readonly FunctionName[], ...shapes: Shape[]) {
  return shapes.flatMap(settingsIn).map((entry) => ({ section: title, readers, ...entry }));
}

function ofForge(forge: ForgeName) {
  const { title, webhook, settings } = FORGES[forge];
  const about = "For `setup` and `doctor`, if Riffle's own token may not manage hooks. It is never stored.";
  return [
    ...section(title, ["ingest"], webhook.settings.shape),
    ...section(title, ["review", "publish", "sweep"], settings.shape),
    ...section(title, [], { [adminTokenSetting(forge)]: setting(Text, about, SECRET) }),
  ];
}

const listed = [
  ...ForgeName.options.flatMap(ofForge),
  ...section("Model", ["review"], MODEL, ...Object.values(MODEL_ACCESS)),
  ...section("Proxy", ["review", "publish", "sweep"], PROXY),
  ...section("Budgets and limits on repositories", ["review"], ReviewSettings.shape),
  ...section("Local data and `riffle serve`", [], ServerSettings.shape),
  ...section("From the environment only", [], SHELL_ONLY),
  ...section("Set by a deployment", [], Resources.shape),
];

/** Every setting, once, in the order of the reference page. */
export const SETTINGS = [...new Map(listed.map((entry) => [entry.name, entry])).values()];

/** The names of the settings that a function is given, which are the only ones that it can read. */
export function namesFor(reader: FunctionName, values: Environment): string[] {
  const read = SETTINGS.filter(({ readers }) => readers.includes(reader));
  const isSet = (wanted?: string) => read.some(({ name }) => name === wanted && values[name]);
  return read.filter(({ replacedBy }) => !isSet(replacedBy)).map(({ name }) => name);
}

export const SECRET_NAMES = SETTINGS.filter(({ stored }) => stored === "secret").map(({ name }) => name);

export function secretValues(environment: Environment): string[] {
  return SETTINGS.flatMap(({ name, stored, parts }) => {
    const value = stored === "secret" && environment[name];
    return value ? [value, ...(parts?.(value) ?? [])] : [];
  });
}
