import { FORGES, type ForgeSettings } from "@riffle/platforms/descriptors";
import { byForge, ForgeName } from "@riffle/platforms/event";
import { type Environment, parseSettings } from "./parse.ts";

export function forgeSettings(environment: Environment): ForgeSettings {
  const configured = Object.entries(FORGES).filter(([, { credentials }]) =>
    credentials.names.some((name) => environment[name]),
  );
  return Object.fromEntries(
    configured.map(([forge, { settings }]) => [forge, parseSettings(settings, environment)]),
  );
}

export function connectedForges(settings: ForgeSettings): ForgeName[] {
  return ForgeName.options.filter((forge) => settings[forge]);
}

/** The configured forges whose credentials cannot list every connected repository. */
export function tokenForges(environment: Environment): ForgeName[] {
  const settings = forgeSettings(environment);
  return ForgeName.options.filter(
    (forge) => settings[forge] && !FORGES[forge].listsAllRepositories(settings[forge]),
  );
}

export function webhookSettings(environment: Environment) {
  return byForge((forge) => parseSettings(FORGES[forge].webhook.settings, environment));
}
