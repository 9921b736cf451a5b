import { createColors } from "picocolors";
import { printable, printableJson, printableLine } from "./printable.ts";

export type Colors = ReturnType<typeof createColors>;

export const isTerminal = (stream: NodeJS.WriteStream) => stream.isTTY && process.env.TERM !== "dumb";

/** picocolors would also colour a pipe whenever `CI` is set. */
export const colorsFor = (stream: NodeJS.WriteStream): Colors =>
  createColors(Boolean(isTerminal(stream) && !process.env.NO_COLOR));

/** A command's result, on standard output. */
export const say = (...lines: string[]) => void process.stdout.write(`${printable(lines.join("\n"))}\n`);

export const sayLine = (line: string) => say(printableLine(line));

export const sayJson = (value: object) =>
  void process.stdout.write(`${printableJson(JSON.stringify(value, null, 2))}\n`);

/** Steps on the way, which leave standard output to the result. */
export const tell = (line: string) => void process.stderr.write(`${printable(line)}\n`);

/** A remark on the result. */
export const remark = (line: string) => tell(`riffle: ${printableLine(line)}`);

export function print({ output }: { output: string }, text: string[], json: object): void {
  if (output === "json") sayJson(json);
  else say(...text);
}
