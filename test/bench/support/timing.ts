import { execFile } from "node:child_process";
import { promisify } from "node:util";

export const rounded = (value: number, digits = 0) => Number(value.toFixed(digits));

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export const percentile = (values: number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1]!;

export const median = (values: number[]) => percentile(values, 0.5);

export const peakMegabytes = () => rounded(process.resourceUsage().maxRSS / 1024);

/** Milliseconds on the clock, and of this process's CPU on all its threads. */
export async function timed<T>(work: () => T | Promise<T>) {
  const [started, used] = [performance.now(), process.cpuUsage()];
  const result = await work();
  const { user, system } = process.cpuUsage(used);
  return { result, wall: rounded(performance.now() - started), cpu: rounded((user + system) / 1000) };
}

export async function repeat<T>(times: number, work: (round: number) => T | Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (let round = 0; round < times; round++) results.push(await work(round));
  return results;
}

/** The same for a program, which must succeed. Bash's `time` counts the CPU of its child processes too. */
export async function timedCommand(command: string[], where: { cwd?: string; env?: NodeJS.ProcessEnv } = {}) {
  const script = 'TIMEFORMAT="%R %U %S"; time "$@"';
  const { stdout, stderr } = await promisify(execFile)("bash", ["-c", script, "-", ...command], {
    ...where,
    maxBuffer: 2 ** 28,
  });
  const [wall, user, system] = stderr.trim().split("\n").at(-1)!.split(" ").map(Number);
  return { result: stdout, wall: rounded(1000 * wall!), cpu: rounded(1000 * (user! + system!)) };
}
