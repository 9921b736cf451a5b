import { PermanentError } from "@riffle/engine/errors";
import { declaredSettings } from "@riffle/platforms/settings";
import type * as z from "zod";

/** Settings by their public names. An empty one counts as unset. */
export type Environment = Readonly<Record<string, string | undefined>>;

export type Shape = Readonly<Record<string, z.ZodType>>;

/** The fields that were declared as settings. */
export function settingsIn(shape: Shape) {
  return Object.entries(shape).flatMap(([key, type]) => {
    const facts = declaredSettings.get(type);
    return facts ? [{ key, type, name: key, ...facts }] : [];
  });
}

/** `fields` are given for the schema of a package that knows nothing of the environment. */
export function parseSettings<T>(
  schema: z.ZodType<T> & { shape: Shape },
  environment: Environment,
  fields = schema.shape,
): T {
  const settings = settingsIn(fields);
  const input: Record<string, unknown> = {};
  for (const { key, name, read = String } of settings) {
    const text = environment[name];
    if (text) input[key] = read(text);
  }
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, code, message }) => {
    const wrong = settings.find(({ key }) => key === path[0]);
    if (!wrong) return message;
    return code === "invalid_type" && !(wrong.key in input)
      ? `${wrong.name} is not set`
      : `${wrong.name}: ${message}`;
  });
  throw new PermanentError(`Fix the settings: ${[...new Set(problems)].join("; ")}.`);
}
