/** Time that moves only when a test moves it or the code sleeps. */
export function manualClock(start = Date.now()) {
  let time = start;
  const advance = (milliseconds: number) => {
    time += milliseconds;
  };
  return { now: () => time, advance, sleep: async (milliseconds: number) => advance(milliseconds) };
}
