import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { type FoundObject, objectsIn } from "./loose-json.ts";

/** Keywords that some providers' strict modes refuse. The answer is validated here in any case. */
const UNPORTABLE = [
  "minimum",
  "maximum",
  "minLength",
  "maxLength",
  "minItems",
  "maxItems",
  "pattern",
  "format",
  "default",
];

export function wireSchema(schema: z.ZodType): Record<string, unknown> {
  const { $schema: _, ...json } = z.toJSONSchema(schema, {
    override({ jsonSchema }) {
      for (const keyword of UNPORTABLE) Reflect.deleteProperty(jsonSchema, keyword);
      if (jsonSchema.properties) jsonSchema.required = Object.keys(jsonSchema.properties);
    },
  });
  return json;
}

const THOUGHT_TAG = "(?:think|thinking|thought|reasoning)";
const THOUGHT_START = new RegExp(String.raw`^\s*(?:[<[]${THOUGHT_TAG}[>\]]|<\|channel\|>analysis)`, "i");
const THOUGHT_END = String.raw`[<[]\/${THOUGHT_TAG}[>\]]|<\|channel\|>final.*?<\|message\|>`;

/** A draft in a model's thoughts is not its answer. Some chat templates write the opening tag themselves. */
function afterThoughts(text: string): string {
  if (/^\s*(?:\{|```)/.test(text)) return text;
  const isOpened = THOUGHT_START.test(text);
  const end = new RegExp(isOpened ? THOUGHT_END : `(?:${THOUGHT_END})(?=\\r?\\n)`, "i").exec(text);
  if (end) return text.slice(end.index + end[0].length);
  return isOpened ? "" : text;
}

const keysOf = (value: unknown) => (value instanceof Object ? Object.keys(value) : []);
const valuesOf = (value: unknown): unknown[] => (value instanceof Object ? Object.values(value) : []);
const keysIn = (text: string) =>
  Array.from(
    text.matchAll(/["'](\w+)["']\s*:|[{,]\s*(\w+)\s*:\s*[["'{]/g),
    ([, quoted, bare]) => quoted ?? bare,
  );

/** Such as `{"findings":[]}` or `{"summary":"..."}`. */
function isBlank(value: unknown): boolean {
  return value instanceof Object ? valuesOf(value).every(isBlank) : !/[\p{L}\d]/u.test(String(value ?? ""));
}

/** A lenient schema takes any object, so one that gave it no field is not an answer. */
function validate<T>(json: unknown, schema: z.ZodType<T>): { value: T } | { problem: string } {
  const parsed = schema.safeParse(json);
  const fields = keysOf(parsed.data);
  if (parsed.success && (fields.length === 0 || keysOf(json).some((key) => fields.includes(key))))
    return { value: parsed.data };
  // Gateways that stand a tool call in for a schema leave its name around the answer.
  const [only, ...others] = valuesOf(json);
  const isWrapper = others.length === 0 && only instanceof Object && !Array.isArray(only);
  const inner = isWrapper && validate(only, schema);
  if (inner && "value" in inner) return inner;
  return { problem: parsed.error ? z.prettifyError(parsed.error) : "It had none of the required fields." };
}

/** Whether the text around an object shows that it is a fragment, an example, or one answer of several. */
function isInDoubt(text: string, chosen: FoundObject, value: unknown, objects: FoundObject[]): boolean {
  const [before, after] = [text.slice(0, chosen.start), text.slice(chosen.end)];
  const [lead, tail] = [before.trimEnd(), after.trim()];
  const isListed = lead.endsWith("[") && tail.startsWith("]");
  const isNested =
    !isListed && (/(?:["']:|\[)$/.test(lead) || /^\}?\s*(?:["'\]]|,\s*(?:["'{]|$))/.test(tail));
  const goesOn = /(?:\{\s*(?:["'][^{}]*)?|:|```\w+)$/.test(tail);
  if (isNested || goesOn) return true;

  const listsNothing = !valuesOf(value).some((field) => Array.isArray(field) && field.length > 0);
  const standsAlone =
    /(?:^|[\n.!:>[]|```\w*)[ \t]*$/.test(before) && /^[ \t]*(?:$|[\r\n<\]}]|```)/.test(after);
  if (listsNothing && !standsAlone) return true;

  // A copy of the answer does no harm, nor does an empty example before an answer that lists something.
  let rest = "";
  let from = 0;
  for (const { start, end, json } of objects) {
    const isExample = !listsNothing && start < chosen.start && json !== undefined && isBlank(json);
    if (!isExample && !isDeepStrictEqual(json, chosen.json)) continue;
    rest += text.slice(from, start);
    from = end;
  }
  const strays = new Set(keysIn(rest + text.slice(from)));
  if (keysOf(value).some((field) => strays.has(field))) return true;
  // A finding that stands outside its list has several keys, which are those of the findings inside.
  const own = new Set(keysIn(JSON.stringify(value)));
  return [...strays].filter((key) => listsNothing || own.has(key)).length >= 3;
}

/**
 * Finds the answer among prose, fences and thoughts. Where two readings are possible there is none, and the
 * model is asked again. Every string in the answer is masked: a model can repeat or guess a secret.
 */
export function parseModelAnswer<T>(
  text: string,
  schema: z.ZodType<T>,
  mask: (text: string) => string,
): { value: T } | { problem: string } {
  const masked = (json: unknown): unknown =>
    JSON.parse(JSON.stringify(json), (_, value: unknown) =>
      typeof value === "string" ? mask(value) : value,
    );
  const answer = afterThoughts(text);
  const objects = objectsIn(answer);
  const readings = objects.flatMap((object) =>
    object.json === undefined ? [] : { object, result: validate(masked(object.json), schema) },
  );
  const last = readings.findLast(({ result }) => "value" in result);
  if (last && "value" in last.result) {
    return isInDoubt(answer, last.object, last.result.value, objects)
      ? { problem: "It was not clear which JSON object was the whole answer. Write nothing but that object." }
      : last.result;
  }
  // A problem of shape is worth telling only if it is that of the whole answer, and not of a piece of it.
  const whole = readings.find(({ object }) => object.end - object.start > answer.length / 2);
  return whole?.result ?? { problem: "It was not one whole and valid JSON object." };
}
