import { messageOf } from "@riffle/engine/errors";
import { count } from "@riffle/engine/text/count";
import type { RepositoryRef } from "../event.ts";
import { UnreachableError } from "../http/failure.ts";

export interface Diagnosis {
  state: "ok" | "warn" | "fail";
  subject: string;
  detail: string;
  fix?: string;
}

export const ok = (subject: string, detail: string): Diagnosis => ({ state: "ok", subject, detail });
export const warn = (subject: string, detail: string, fix: string): Diagnosis => ({
  state: "warn",
  subject,
  detail,
  fix,
});
export const fail = (subject: string, detail: string, fix: string): Diagnosis => ({
  state: "fail",
  subject,
  detail,
  fix,
});

/** A check that throws has failed, and the other checks go on. */
export async function attempt(
  subject: string,
  fix: string,
  check: () => Promise<Diagnosis[]>,
): Promise<Diagnosis[]> {
  try {
    return await check();
  } catch (error) {
    if (!(error instanceof UnreachableError)) return [fail(subject, messageOf(error), fix)];
    const { name, url, urlSetting } = error.destination;
    const reach = `Correct ${urlSetting}, or let this machine reach ${url} (see HTTPS_PROXY and NO_PROXY).`;
    return [fail(`${name}'s address`, error.message, reach)];
  }
}

const DAY_MS = 24 * 3_600_000;
const WARNING_DAYS = 30;

export function diagnoseExpiry(
  subject: string,
  expiresAt: string | null | undefined,
  fix: string,
): Diagnosis {
  const expiry = new Date(expiresAt ?? Number.NaN);
  if (Number.isNaN(expiry.getTime())) return ok(subject, "valid, with no expiry date");
  const days = Math.ceil((expiry.getTime() - Date.now()) / DAY_MS);
  const detail = `expires on ${expiry.toISOString().slice(0, 10)}, in ${count(days, "day")}`;
  return days > WARNING_DAYS ? ok(subject, detail) : warn(subject, detail, fix);
}

/** `statuses` are the answers to a hook's latest deliveries, newest first. 0 stands for no answer. */
export function diagnoseDeliveries(subject: string, statuses: readonly number[], setup: string): Diagnosis {
  const failed = statuses.filter((status) => status < 200 || status > 299);
  if (statuses.length === 0) return ok(subject, "none yet");
  if (failed.length === 0) return ok(subject, `the last ${statuses.length} succeeded`);
  const detail = `${failed.length} of the last ${statuses.length} failed, the latest with ${failed[0] || "no answer"}`;
  if (statuses[0] !== failed[0]) {
    return warn(
      subject,
      detail,
      "Deliveries work again. The sweep makes up for missed reviews; repeat any missed command.",
    );
  }
  return failed[0] === 401
    ? fail(subject, detail, `The forge holds another webhook secret. Run ${setup}.`)
    : fail(
        subject,
        detail,
        "Check that the forge can reach the webhook URL, and read the ingest function's log.",
      );
}

export interface Inspection {
  /** Where the forge should be sending, if that is known. */
  hookUrl: string | undefined;
  /** The command line that sets this forge up for this deployment. */
  setup: string;
  /** An operator's token, for hooks that Riffle's own may not see. */
  adminToken: string | undefined;
}

export interface GatedRepositories {
  gated: RepositoryRef[];
  /** How many connected repositories were not looked at. */
  unread: number;
}

export function hiddenHook(subject: string, adminSetting: string): Diagnosis {
  return warn(subject, "not checked: the token may not see hooks", `Set ${adminSetting} for this command.`);
}
