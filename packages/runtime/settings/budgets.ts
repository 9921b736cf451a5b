import * as z from "zod";

const Tokens = z.coerce.number("expected a number of tokens").int().positive();

export const BudgetSettings = z.object({
  RIFFLE_REVIEW_TOKENS: Tokens.default(500_000),
  RIFFLE_REPOSITORY_DAILY_TOKENS: Tokens.default(10_000_000),
  RIFFLE_DAILY_TOKENS: Tokens.default(30_000_000),
});
export type BudgetSettings = z.infer<typeof BudgetSettings>;
