import { printable, printableJson } from "./printable.ts";

/** Progress and remarks, which leave standard output to the result. */
export const tell = (line: string) => void process.stderr.write(`${printable(line)}\n`);

export function print(
  { output }: { output: "text" | "json" },
  text: () => string[],
  json: () => object,
): void {
  const printed =
    output === "json" ? printableJson(JSON.stringify(json(), null, 2)) : printable(text().join("\n"));
  process.stdout.write(`${printed}\n`);
}
