import { stat } from "node:fs/promises";
import { PermanentError } from "@riffle/engine/errors";
import type { Case } from "./case.ts";
import { readFixtureCases } from "./fixture-cases.ts";
import { readHistoryCases } from "./history-cases.ts";

export async function readCases(path: string, repos: string | undefined): Promise<Case[]> {
  const found = await stat(path).catch(() => undefined);
  if (!found)
    throw new PermanentError(
      `${path} does not exist: give --cases a JSON Lines file or a folder of fixtures`,
    );
  if (found.isFile() && !repos)
    throw new PermanentError("--repos must name the folder that holds the cases' clones");
  const cases = found.isFile() && repos ? await readHistoryCases(path, repos) : await readFixtureCases(path);
  if (cases.length === 0) throw new PermanentError(`${path} holds no case`);
  return cases;
}
