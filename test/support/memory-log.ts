import { createLog, type Fields } from "@riffle/runtime/telemetry/log";

export function memoryLog() {
  const lines: Fields[] = [];
  const metrics: Record<string, number> = {};
  const log = createLog({
    write: (level, message, fields) => lines.push({ level, message, ...fields }),
    measure(values) {
      for (const [name, value] of Object.entries(values)) metrics[name] = (metrics[name] ?? 0) + value;
    },
  });
  return Object.assign(log, { lines, metrics });
}
