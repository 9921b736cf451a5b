import type { Check } from "../check.ts";
import { removedExport } from "./removed-export.ts";
import { undefinedLocaleKey } from "./undefined-locale-key.ts";
import { unusedLocaleKey } from "./unused-locale-key.ts";

export const CROSS_FILE_CHECKS: Check[] = [removedExport, undefinedLocaleKey, unusedLocaleKey];
