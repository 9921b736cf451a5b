import * as z from "zod";
import { BudgetSettings } from "./budgets.ts";

export const ReviewSettings = BudgetSettings.extend({
  RIFFLE_OUTSIDERS: z.enum(["wait", "review"]).default("wait"),
  RIFFLE_ALLOW_REDACTION_OFF: z.stringbool().default(false),
  /** In the format of a repository's configuration file, which overrides it. */
  RIFFLE_DEFAULT_CONFIG: z.string().optional(),
});
