import { PermanentError } from "@riffle/engine/errors";
import { readHeaders } from "@riffle/network/headers";
import { isRefusal } from "../http/failure.ts";
import { commaList, ForgeHeaders } from "../settings.ts";
import type { Diagnosis, GatedRepositories, Inspection } from "./diagnosis.ts";

type Settings = Readonly<Record<string, string | undefined>>;

/** A forge's part in `riffle setup` and `riffle doctor`. */
export interface ForgeAdmin<Configured = object, Options = object> {
  summary: string;
  /** Each flag as Commander writes it, with its help and the options that it rules out. The first names the server. */
  flags: [address: Flag, ...others: Flag[]];
  /** Finds and checks the credentials. The command then saves them with a webhook secret, and sets the hooks. */
  setUp(target: SetupTarget, options: Options): Promise<Connection>;
  diagnose(
    settings: Configured,
    inspection: Inspection,
    findGated: () => Promise<GatedRepositories>,
  ): Promise<Diagnosis[]>;
}
type Flag = [flag: string, help: string, ...conflicts: string[]];

/** The deployment that is being set up, and the operator's terminal. */
export interface SetupTarget extends Inspection {
  hookUrl: string;
  environment: Settings;
  /** An empty value removes a setting. */
  save(settings: Settings): Promise<void>;
  readToken(prompt: string): Promise<string>;
  print(diagnoses: readonly Diagnosis[]): void;
}

export interface Connection {
  settings: Settings;
  setHooks(hook: Hook): Promise<void>;
}

/** Where a forge should send its webhooks, and the secret that it should use. */
export interface Hook {
  url: string;
  secret: string;
}

/** A comma-separated setting with these items added. */
export function withItems(setting: string | undefined, ...items: (string | undefined)[]): string {
  return [...new Set([...commaList(setting ?? ""), ...items.filter(Boolean)])].join(",");
}

/** A stored credential goes only to the host that it was stored for. */
export function forgeAddress(
  flag: string | undefined,
  stored: string,
  use: { reusesCredentials: boolean },
): string {
  const address = flag ?? stored;
  if (use.reusesCredentials && new URL(address).origin !== new URL(stored).origin) {
    throw new PermanentError(`The stored credentials belong to ${stored}. Give new ones for ${address}.`);
  }
  return address.replace(/\/+$/, "");
}

/** A gateway's headers are secrets too, so a flag cannot send them to another host. */
export function gatewayHeaders(setting: string, text: string | undefined, url: string, stored: string) {
  if (!text) return undefined;
  if (new URL(url).origin !== new URL(stored).origin)
    throw new PermanentError(
      `${setting} belongs to ${stored}. Set the forge's address beside it, or unset it.`,
    );
  const parsed = ForgeHeaders.safeParse(readHeaders(text));
  if (!parsed.success) throw new PermanentError(`Fix ${setting}: ${parsed.error.issues[0]?.message}.`);
  return parsed.data;
}

/** Sets the hook in each place. `needs` says what it takes when the forge refuses. */
export function eachHook<Place>(
  places: readonly Place[],
  nameOf: (place: Place) => string,
  setHook: (place: Place, hook: Hook) => Promise<string>,
  needs: string,
): (hook: Hook) => Promise<void> {
  return async (hook) => {
    for (const place of places) {
      try {
        console.log(`The hook on ${nameOf(place)} is ${await setHook(place, hook)}: ${hook.url}`);
      } catch (error) {
        if (!isRefusal(error, 403, 404)) throw error;
        const problem = `The settings are saved, but the hook on ${nameOf(place)} was not set`;
        throw new PermanentError(`${problem}. Run the command again with ${needs}, which is not stored.`, {
          cause: error,
        });
      }
    }
  };
}
