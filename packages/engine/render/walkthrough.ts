import type { WalkthroughStep } from "../artifact/artifact.ts";
import { count } from "../text/count.ts";
import type { ForgeSyntax } from "./finding.ts";
import { code, phrase } from "./neutralize.ts";
import { folded } from "./sections.ts";
import { byReason, fit } from "./wording.ts";

/** A list and no table, which a phone would scroll sideways. A step names as many files as its share holds. */
export function renderWalkthrough(
  steps: readonly WalkthroughStep[],
  room: number,
  linkTo: ForgeSyntax["linkTo"],
): string {
  const place = ({ path, line, why }: WalkthroughStep["attention"][number]) => {
    const name = code(line ? `${path}:${line}` : path);
    const url = line && linkTo?.({ path, side: "new", line, endLine: line });
    return `- **Look at** ${url ? `[${name}](<${url}>)` : name}: ${phrase(why)}`;
  };
  const items = fit(steps, room, ({ purpose, paths, attention }) => {
    const files = paths.map((path) => ({ path, reason: "" }));
    const lines = [...byReason(files, Math.max(room / steps.length / 2, 400)), ...attention.map(place)];
    return [`1. ${phrase(purpose)}`, ...lines].join("\n   ");
  });
  const places = steps.flatMap(({ attention }) => attention).length;
  const looks = places > 0 ? `, ${count(places, "place")} to look at` : "";
  return folded(`Walkthrough: ${count(steps.length, "step")}${looks}`, items);
}
