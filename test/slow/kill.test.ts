import { afterAll, expect, it } from "vitest";
import { removeScratchFolders } from "../support/git-folder.ts";
import { reviewThroughKills } from "../support/kills.ts";

afterAll(removeScratchFolders);

it.each(["github", "gitlab"])(
  "riffle serve loses and repeats nothing when it is killed, on %s",
  async (forge) => {
    expect(await reviewThroughKills(forge, 12)).toEqual({
      ...{ changes: 12, accepted: 12, kills: 3 },
      ...{ lost: 0, repeated: 0, unfinished: 0 },
    });
  },
);
