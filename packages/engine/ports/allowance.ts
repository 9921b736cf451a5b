export interface Reservation {
  /** Replaces the reserved amount by what was really spent. */
  settle(tokens: number): Promise<void>;
}

export interface Refusal {
  refused: string;
  /** Until the budget renews. */
  retryAfterMs?: number | undefined;
}

/** A token budget that outlives one review, such as a repository's for the day. */
export interface Allowance {
  /** Sets tokens aside before they are spent, or names the budget that cannot cover them. */
  reserve(tokens: number): Promise<Reservation | Refusal>;
}
