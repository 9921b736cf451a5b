import { PermanentError } from "@riffle/engine/errors";
import type * as z from "zod";

/** Settings by their public names. An empty one counts as unset. */
export type Environment = Readonly<Record<string, string | undefined>>;

/** For each key of a schema: its setting, and how to read the text if it is not meant as text. */
export type SettingNames = Record<string, string | readonly [string, (text: string) => unknown]>;

export const commaList = (text: string) => text.split(",").flatMap((item) => item.trim() || []);

/** For a schema whose keys are the settings' own names. */
export function parseSettings<T>(schema: z.ZodType<T>, environment: Environment): T {
  const set = Object.entries(environment).filter(([, value]) => value);
  return check(schema, Object.fromEntries(set), (key) => key);
}

/** For a schema of another package, which knows nothing of the environment. */
export function parseNamed<T>(schema: z.ZodType<T>, names: SettingNames, environment: Environment): T {
  const input: Record<string, unknown> = {};
  const nameOf = new Map<string, string>();
  for (const [key, entry] of Object.entries(names)) {
    const [name, read] = typeof entry === "string" ? [entry, String] : entry;
    const text = environment[name];
    if (text) input[key] = read(text);
    nameOf.set(key, name);
  }
  return check(schema, input, (key) => nameOf.get(key));
}

function check<T>(schema: z.ZodType<T>, input: object, nameOf: (key: string) => string | undefined): T {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path: [key], code, message }) => {
    if (typeof key !== "string") return message;
    return code === "invalid_type" && !(key in input)
      ? `${nameOf(key)} is not set`
      : `${nameOf(key)}: ${message}`;
  });
  throw new PermanentError(`Fix the settings: ${problems.join("; ")}.`);
}
