import type { ModelCall } from "../simulators/model/script.ts";
import type { SimulatedChange, Simulator } from "../simulators/simulator.ts";
import { checkOf, summariesOf, threadsOf } from "./posted.ts";
import { scriptedAnswer } from "./scripted-answers.ts";

export const withDefect = ({ text }: ModelCall) => scriptedAnswer(text, [{ quote: "total - line.cents" }]);

export const orderModule = (name: string, sign = "+") =>
  `import type { Order } from "./order.ts";

export function ${name}(order: Order): number {
  return order.lines.reduce((total, line) => total ${sign} line.cents, 0);
}
`;

let opened = 0;

/** Changes of three files, no two alike, each with one defect that `withDefect` reports. */
export function openFaultyChanges(sim: Simulator, count: number, repositories: number): SimulatedChange[] {
  const files = { "src/order.ts": "export interface Order {\n  lines: { cents: number }[];\n}\n" };
  const all = Array.from({ length: repositories }, () => sim.createRepository({ files }));
  return Array.from({ length: count }, (_, at) => {
    const n = ++opened;
    return all[at % repositories]!.open({
      files: {
        [`src/total${n}.ts`]: orderModule(`total${n}`, "-"),
        [`src/tax${n}.ts`]: orderModule(`tax${n}`),
        [`src/refund${n}.ts`]: orderModule(`refund${n}`),
      },
    });
  });
}

export function tally(changes: SimulatedChange[]) {
  const counts = changes.map((change) => [threadsOf(change).length, summariesOf(change).length]);
  return {
    changes: changes.length,
    lost: counts.filter((pair) => pair.includes(0)).length,
    repeated: counts.filter((pair) => Math.max(...pair) > 1).length,
    unfinished: changes.filter((change) => checkOf(change) === "running").length,
  };
}
