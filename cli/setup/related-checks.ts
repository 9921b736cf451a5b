import { messageOf } from "@riffle/engine/errors";
import { attempt, type Diagnosis, ok, warn } from "@riffle/platforms/admin/diagnosis";
import { createForges } from "@riffle/platforms/forges";
import { connectedForges, forgeSettings } from "@riffle/runtime/settings/forges";
import { type Environment, parseSettings } from "@riffle/runtime/settings/parse";
import { RelatedSettings } from "@riffle/runtime/settings/table";

const FIX =
  "Check the name, and add it to the App's installation or use a token that covers it, such as a group's. Reviews go without it.";
const READ_FOR = {
  public: "public",
  internal: "internal, so not read for a public repository's review",
  private: "private, so read only for a private repository's review",
};

/** Each related repository must be readable on one of the connected forges. */
export async function diagnoseNames(
  names: readonly string[],
  environment: Environment,
): Promise<Diagnosis[]> {
  if (names.length === 0) return [];
  const settings = forgeSettings(environment);
  const forges = createForges(settings);
  const connected = connectedForges(settings);
  const checks = [...new Set(names)].map((name) => {
    const subject = `Related repository ${name}`;
    const tries = connected.map(async (forge) => {
      const reader = forges.open(await forges.find(forge, name), "read");
      await reader.readDefaultCommit();
      return ok(subject, READ_FOR[await reader.audienceOf("code")]);
    });
    return Promise.any(tries).catch(({ errors }: AggregateError) =>
      warn(subject, errors.map(messageOf).join("; ") || "no forge is connected", FIX),
    );
  });
  return Promise.all(checks);
}

export function diagnoseRelated({ environment }: { environment: Environment }): Promise<Diagnosis[]> {
  return attempt("Related repositories", "Write groups as acme/api,acme/web;acme/sdk,acme/cli.", async () => {
    const groups = parseSettings(RelatedSettings, environment).RIFFLE_RELATED_REPOSITORIES ?? [];
    return diagnoseNames(groups.flat(), environment);
  });
}
