import { ExtraHeaders, readHeaders, secretsOfHeaders } from "@riffle/network/headers";
import * as z from "zod";

export type FunctionName = "ingest" | "review" | "publish" | "sweep";

/** What is known of a setting beside its type and default. The runtime's table lists the settings. */
export interface SettingFacts {
  /** The environment variable. Without one, the setting's key in its schema. */
  name?: string;
  about: string;
  /** Turns the text into what the type expects. */
  read?: (text: string) => unknown;
  /** Both are SST secrets on AWS. A `secret` is masked; a `connection` is no secret, but `riffle setup` stores it. */
  stored?: "secret" | "connection";
  /** The parts of a secret that are masked alone too, since a server may quote them alone. */
  parts?: (text: string) => string[];
  /** The functions that are given it, where they differ from those of its section. */
  readers?: readonly FunctionName[];
  /** A function that is given that setting, and finds it set, is not given this one. */
  replacedBy?: string;
  /** For the reference page: a default that the type does not hold. */
  fallback?: string;
}

export const declaredSettings = z.registry<SettingFacts>();

export function setting<T extends z.ZodType>(type: T, about: string, facts?: Partial<SettingFacts>): T {
  const declared = type.clone();
  declaredSettings.add(declared, { about, ...facts });
  return declared;
}

/** A setting whose key in its schema is not its name. */
export const named = <T extends z.ZodType>(
  name: string,
  type: T,
  about: string,
  facts?: Partial<SettingFacts>,
) => setting(type, about, { name, ...facts });

export const commaList = (text: string) => text.split(",").flatMap((item) => item.trim() || []);

export const SECRET = { stored: "secret" } as const;
export const CONNECTION = { stored: "connection" } as const;
export const CONNECTIONS = { ...CONNECTION, read: commaList } as const;
export const HEADERS = {
  ...SECRET,
  read: readHeaders,
  parts: (text: string) => secretsOfHeaders(readHeaders(text)),
};
export const FOR_A_GATEWAY = "Extra headers for a gateway, one `Name: value` a line";

export const Text = z.string().optional();
export const BaseUrl = z
  .url({ protocol: /^https?$/ })
  .transform((url) => url.replace(/^([^?]*?)\/+(?=\?|$)/, "$1"));
export const AccountId = z.string().regex(/^\d+$/, "expected a numeric account id");
export const AccountIds = z.array(AccountId).default([]);
export const Paths = z.array(z.string()).default([]);
export const ForgeHeaders = ExtraHeaders.refine(
  (headers) =>
    !Object.keys(headers).some((name) => /^(authorization|private-token|accept|content-type)$/.test(name)),
  "cannot set Authorization, Private-Token, Accept or Content-Type, which the forge's API needs",
).optional();
