/** Ids, counts and reasons. Objects are not accepted, so a diff or a response cannot be logged by accident. */
export type Fields = Record<string, string | number | boolean | undefined>;

export type Metric =
  | "Webhooks"
  | "RejectedWebhooks"
  | "JobMilliseconds"
  | "Failures"
  | "Reviews"
  | "ReviewMilliseconds"
  | "PublishedAfterMilliseconds"
  | "ModelCalls"
  | "InputTokens"
  | "OutputTokens"
  | "Findings"
  | "CacheHits"
  | "CacheMisses"
  | "Waits"
  | "Recovered";

/** `message` is constant; what varies goes in the fields. */
export interface Log {
  info(message: string, fields?: Fields): void;
  warn(message: string, fields?: Fields): void;
  error(message: string, fields?: Fields): void;
  measure(values: Partial<Record<Metric, number>>): void;
  with(fields: Fields): Log;
}

export interface LogSink {
  write(level: "info" | "warn" | "error", message: string, fields: Fields): void;
  measure(values: Partial<Record<Metric, number>>, fields: Fields): void;
}

const MAX_FIELD_LENGTH = 500;
/** A placeholder such as `x`, which a local model server accepts, would mask every line if it counted. */
const MIN_SECRET_LENGTH = 8;

/** `secrets` are the operator's own, which a library's error message may repeat. */
export function createLog(sink: LogSink, secrets: readonly string[] = [], bound: Fields = {}): Log {
  const masked = secrets.filter((secret) => secret.length >= MIN_SECRET_LENGTH);
  const scrub = (text: string) =>
    masked.reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), text).slice(0, MAX_FIELD_LENGTH);
  const clean = (fields?: Fields): Fields =>
    Object.fromEntries(
      Object.entries({ ...bound, ...fields }).map(([k, v]) => [k, typeof v === "string" ? scrub(v) : v]),
    );
  return {
    info: (message, fields) => sink.write("info", message, clean(fields)),
    warn: (message, fields) => sink.write("warn", message, clean(fields)),
    error: (message, fields) => sink.write("error", message, clean(fields)),
    measure: (values) => sink.measure(values, clean()),
    with: (fields) => createLog(sink, secrets, { ...bound, ...fields }),
  };
}
