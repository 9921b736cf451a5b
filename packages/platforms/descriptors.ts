import type * as z from "zod";
import type { ForgeDescriptor } from "./descriptor.ts";
import type { ForgeName } from "./event.ts";
import { github } from "./github/descriptor.ts";
import { gitlab } from "./gitlab/descriptor.ts";

const described = { github, gitlab };

export const FORGES: Record<ForgeName, ForgeDescriptor> = described;

/** The settings of each forge that is configured. */
export type ForgeSettings = { [Name in ForgeName]?: z.output<(typeof described)[Name]["settings"]> };
