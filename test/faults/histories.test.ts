import { afterAll, expect, test } from "vitest";
import { startHistories } from "./play.ts";

const histories = await startHistories();
afterAll(histories.close);

/** A change that leaves a shared commit in mid-review, and a rename that is undone. */
const RARE = [17263, 18601];

test.each([...Array.from({ length: 20 }, (_, index) => index + 1), ...RARE])(
  "every promise holds in history %i",
  async (seed) => {
    const failure = await histories.check(seed);
    expect(failure?.error, `npm run bench -- faults --runs 1 --seed ${seed} --shrink`).toBeUndefined();
  },
);
