import { centralParts, centralProblems } from "@riffle/engine/policy/central";
import { describeProblem } from "@riffle/engine/policy/report";
import { count } from "@riffle/engine/text/count";
import { attempt, type Diagnosis, fail, ok, warn } from "@riffle/platforms/admin/diagnosis";
import { createForges } from "@riffle/platforms/forges";
import { type CentralSource, centralSource, readCentral } from "@riffle/review/central-policy";
import { connectedForges, forgeSettings } from "@riffle/runtime/settings/forges";
import { type Environment, parseSettings } from "@riffle/runtime/settings/parse";
import { CentralSettings } from "@riffle/runtime/settings/table";
import { diagnoseNames } from "./related-checks.ts";

const SUBJECT = "Central policy";
const FIX =
  "Check RIFFLE_POLICY_REPOSITORY, and let Riffle read it: add it to the App's installation, or use a token that covers it, such as a group's.";

async function diagnoseSource(source: CentralSource, environment: Environment): Promise<Diagnosis[]> {
  const subject = "folder" in source ? SUBJECT : `${SUBJECT} on ${source.forge}`;
  const { files, fault = "" } = await readCentral(source);
  if (!files) return [fail(subject, fault, FIX)];
  const meanwhile = "Mend it. Until then the last good copy serves, and without one no gate passes.";
  const found = (await centralProblems(files)).map((problem) =>
    problem.level === "error"
      ? fail(subject, describeProblem(problem), meanwhile)
      : warn(subject, describeProblem(problem), "Mend it. Until then that part has no effect."),
  );
  if (files.length === 0) found.push(warn(subject, "holds no policy file", "Run riffle init in it."));
  if (found.length === 0) found.push(ok(subject, count(files.length, "valid file")));
  found.push(...(await diagnoseNames((await centralParts(files)).settings?.related ?? [], environment)));
  if ("folder" in source) return found;
  const { forges, forge, path } = source;
  const branch = await forges.open(await forges.find(forge, path), "read").readBranch();
  const open = `${branch.name} is not protected, so whoever can push there sets every repository's policy`;
  return branch.protected ? found : [...found, warn(subject, open, "Protect the branch.")];
}

/** Reads it afresh: a last good copy would hide the fault. */
export function diagnosePolicy({ environment }: { environment: Environment }): Promise<Diagnosis[]> {
  return attempt(SUBJECT, FIX, async () => {
    const address = parseSettings(CentralSettings, environment).RIFFLE_POLICY_REPOSITORY;
    if (!address) return [];
    if ("folder" in address) return diagnoseSource(address, environment);
    const settings = forgeSettings(environment);
    const names = address.forge ? [address.forge] : connectedForges(settings);
    const sources = names.map((forge) => centralSource(address, createForges(settings), forge));
    return (await Promise.all(sources.map((source) => diagnoseSource(source, environment)))).flat();
  });
}
