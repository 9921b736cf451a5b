/** Besides 1, which `main.ts` sets for any error. */
export const EXIT = { done: 0, findings: 2, incomplete: 3 } as const;
