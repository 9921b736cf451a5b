import * as z from "zod";
import { BudgetSettings } from "./budgets.ts";

export const ReviewSettings = BudgetSettings.extend({
  RIFFLE_OUTSIDERS: z.enum(["wait", "review"]).default("wait"),
  RIFFLE_DEPENDENCY_BOTS: z.enum(["checks-only", "review"]).default("checks-only"),
});
export type ReviewSettings = z.infer<typeof ReviewSettings>;
