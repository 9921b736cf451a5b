import { RateLimitError } from "./failure.ts";

interface Clock {
  now(): number;
  sleep(milliseconds: number): Promise<void>;
}

export interface HostOptions {
  fetch?: typeof fetch | undefined;
  /** With a clock, a job that only reads waits out a limit by the minute. */
  clock?: Clock | undefined;
}

/** Stands around each request of one job. `header` reads a header of the answer. */
export type Pace = <T>(send: () => Promise<T>, header: (answer: T, name: string) => unknown) => Promise<T>;

export const unpaced: Pace = (send) => send();

/** A limit by the minute. An hourly one is waited out in the change's record. */
const LONGEST_WAIT_MS = 65_000;
/** Other jobs may use up the next minutes too. */
const MAX_WAITS = 3;

/** For reads that a job cannot do without. One that needs more than a minute's requests would fail every retry. */
export function patient(clock: Clock): Pace {
  return async (send) => {
    for (let waits = 0; ; waits++) {
      const sentAt = clock.now();
      try {
        return await send();
      } catch (error) {
        const wait = error instanceof RateLimitError ? error.retryAfterMs : undefined;
        if (wait === undefined || wait > LONGEST_WAIT_MS || waits === MAX_WAITS) throw error;
        // One more second allows for the time that the request took to reach the forge.
        await clock.sleep(Math.max(0, sentAt + wait + 1000 - clock.now()));
      }
    }
  };
}

/** The part of a rate limit that is left to reviews and their comments. */
const RESERVE = 1 / 4;

/** For reads that can be put off: once the limit is reached or near, it sends nothing more. */
export function sparing(): Pace {
  let stop: RateLimitError | undefined;
  return async (send, header) => {
    if (stop) throw stop;
    try {
      const answer = await send();
      const count = (name: string) =>
        Number(header(answer, name) ?? header(answer, `x-${name}`) ?? Number.NaN);
      if (count("ratelimit-remaining") < count("ratelimit-limit") * RESERVE)
        stop = new RateLimitError("the rest of the rate limit is kept for reviews", { retryAfterMs: 60_000 });
      return answer;
    } catch (error) {
      if (error instanceof RateLimitError) stop = error;
      throw error;
    }
  };
}
