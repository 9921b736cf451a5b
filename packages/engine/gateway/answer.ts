import * as z from "zod";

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

/** Models that ignore the response format wrap the object in a code fence, or think aloud before it. */
function objectIn(text: string): string {
  const answer = text.replace(/^\s*<think>[\s\S]*?<\/think>/, "");
  return answer.slice(answer.indexOf("{"), answer.lastIndexOf("}") + 1);
}

/** Every string in the answer is masked: a model can repeat or guess a secret. */
export function parseModelAnswer<T>(
  text: string,
  schema: z.ZodType<T>,
  mask: (text: string) => string,
): { value: T } | { problem: string } {
  let json: unknown;
  try {
    json = JSON.parse(objectIn(text), (_, value: unknown) =>
      typeof value === "string" ? mask(value) : value,
    );
  } catch {
    return { problem: "It was not one valid JSON object." };
  }
  const parsed = schema.safeParse(json);
  return parsed.success ? { value: parsed.data } : { problem: z.prettifyError(parsed.error) };
}
