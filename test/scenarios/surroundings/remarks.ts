import { purposeOf, scriptedAnswer } from "../../support/scripted-answers.ts";
import type { World } from "../../support/world.ts";

/** The verifier says of every candidate that the first remark raised it, whether or not it was shown one. */
export function blameFirstRemark(world: World): void {
  world.script = (prompt) => {
    if (purposeOf(prompt) !== "verify") return undefined;
    const { verdicts } = scriptedAnswer(prompt, world.defects) as { verdicts: object[] };
    return { verdicts: verdicts.map((verdict) => ({ ...verdict, raisedIn: "R1" })) };
  };
}
