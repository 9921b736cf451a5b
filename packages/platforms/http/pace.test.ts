import { expect, test, vi } from "vitest";
import { manualClock } from "../../../test/support/manual-clock.ts";
import { RateLimitError } from "./failure.ts";
import { patient, sparing } from "./pace.ts";

const header = (answer, name) => answer[name];

test.each([
  [60_000, 4],
  [3_600_000, 1],
])("a needed read that is always told to wait %i ms is sent %i times", async (retryAfterMs, times) => {
  const send = vi.fn().mockRejectedValue(new RateLimitError("slow down", { retryAfterMs }));
  await expect(patient(manualClock())(send, header)).rejects.toThrow("slow down");
  expect(send).toHaveBeenCalledTimes(times);
});

test.each(["", "x-"])("reads that can wait leave a quarter of the limit (%sratelimit)", async (prefix) => {
  const pace = sparing();
  let left = 100;
  const send = async () => ({
    [`${prefix}ratelimit-limit`]: "100",
    [`${prefix}ratelimit-remaining`]: `${--left}`,
  });
  for (let request = 0; request < 100; request++) await pace(send, header).catch(() => {});
  expect(left).toBe(24);
});
