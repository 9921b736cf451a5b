import { afterAll, expect, test } from "vitest";
import { startHistories } from "./play.ts";

const histories = await startHistories();
afterAll(histories.close);

test.each(Array.from({ length: 20 }, (_, index) => index + 1))(
  "every promise holds in history %i",
  async (seed) => {
    const failure = await histories.check(seed);
    expect(failure?.error, `npm run bench -- faults --runs 1 --seed ${seed} --shrink`).toBeUndefined();
  },
);
