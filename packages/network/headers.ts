import * as z from "zod";

/** One `Name: value` a line, as the providers' SDKs read them. A line with no name fails the check below. */
export function readHeaders(text: string): Record<string, string> {
  const lines = text.split(/\r?\n/).filter((line) => line.trim());
  const entries = lines.map((line) => {
    const [, name = "", value = line] = /^([^:]*):(.*)$/s.exec(line) ?? [];
    return [name.trim().toLowerCase(), value.trim()];
  });
  return Object.fromEntries(entries);
}

const SET_BY_THE_CLIENT = /^(host|connection|content-length|transfer-encoding|proxy-authorization)$/;

/** `fetch` would quote a value that it cannot send. These messages quote nothing. */
export const ExtraHeaders = z
  .record(z.string(), z.string())
  .refine(
    (headers) =>
      Object.entries(headers).every(([name, value]) => /^[\w.-]+$/.test(name) && /^[ -~]+$/.test(value)),
    "expected one `Name: value` a line, in printable ASCII",
  )
  .refine(
    (headers) => !Object.keys(headers).some((name) => SET_BY_THE_CLIENT.test(name)),
    "cannot set Host, Connection, Content-Length, Transfer-Encoding or Proxy-Authorization",
  );

/** Masking a short value, such as `1` or `true`, would garble every message. */
const MIN_SECRET_LENGTH = 8;

/** Each value, and the token of one such as `Bearer …`, which a server may quote alone. */
export function secretsOfHeaders(headers: Record<string, string>): string[] {
  const secrets = Object.values(headers).flatMap((value) => [value, value.slice(value.indexOf(" ") + 1)]);
  return secrets.filter(({ length }) => length >= MIN_SECRET_LENGTH);
}
