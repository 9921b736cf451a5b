import type * as z from "zod";
import type { PolicyProblem } from "../artifact/plan.ts";
import { clip } from "../text/lines.ts";
import type { KeyPath, PolicyDocument } from "./document.ts";
import { clipAtWord } from "./fit.ts";
import { nearestKey, type SchemaKey, schemaKeys } from "./schema-keys.ts";

const MAX_PROBLEMS = 20;
const MAX_ROUNDS = 8;

export function isRecord(value: unknown): value is Record<string | number, unknown> {
  return typeof value === "object" && value !== null;
}

/** The longest start of the path that the value has, and what is there. */
function reach(root: unknown, path: KeyPath): { path: KeyPath; value: unknown } {
  let value = root;
  for (const [depth, key] of path.entries()) {
    if (!isRecord(value) || !Object.hasOwn(value, key)) return { path: path.slice(0, depth), value };
    value = value[key];
  }
  return { path, value };
}

function without(value: unknown, paths: KeyPath[]): unknown {
  if (!isRecord(value) || paths.length === 0) return value;
  const below = new Map<string, KeyPath[]>();
  for (const [key, ...rest] of paths) below.set(String(key), [...(below.get(String(key)) ?? []), rest]);
  const kept = Object.entries(value).flatMap(([key, child]) => {
    const inner = below.get(key) ?? [];
    return inner.some((path) => path.length === 0) ? [] : [[key, without(child, inner)] as const];
  });
  return Array.isArray(value) ? kept.map(([, child]) => child) : Object.fromEntries(kept);
}

interface Fault {
  path: KeyPath;
  issue: z.core.$ZodIssue;
}

function faultsOf(error: z.ZodError): Fault[] {
  return error.issues.flatMap((issue): Fault[] => {
    const path = issue.path.filter((key) => typeof key !== "symbol");
    if (issue.code !== "unrecognized_keys") return [{ path, issue }];
    return issue.keys.map((key) => ({ path: [...path, key], issue }));
  });
}

function describe({ path, issue }: Fault, document: PolicyDocument, known: SchemaKey[]): PolicyProblem {
  const found = reach(document.value, path);
  const key = clip(
    path
      .map((part) => (typeof part === "number" ? `[${part}]` : `.${part}`))
      .join("")
      .replace(/^\./, ""),
    100,
  );
  const place = { file: document.file, line: document.lineOf(found.path), key: key || undefined };
  if (issue.code === "unrecognized_keys") {
    const nearest = nearestKey(key.replace(/\[\d+\]/g, ""), known);
    const advice = nearest === key ? "Nest its parts, one below the other" : `Did you mean ${nearest}?`;
    return { level: "warning", ...place, message: `unknown key, ignored. ${advice}` };
  }
  if (found.path.length < path.length && isRecord(found.value) && typeof path.at(-1) === "string") {
    return { level: "error", ...place, message: "is required" };
  }
  const expected = issue.message
    .replace(/^Invalid (?:input|option): /, "")
    .replace(/^expected object/, "expected keys and values");
  const written = isRecord(found.value)
    ? ""
    : ` (found ${clipAtWord(JSON.stringify(found.value) ?? "nothing", 200)})`;
  return { level: "error", ...place, message: expected + written };
}

export interface Validated<Output> {
  /** What is valid, as written: with no default filled in. */
  written: unknown;
  /** Absent when nothing valid is left. */
  value: Output | undefined;
  problems: PolicyProblem[];
}

/** Drops each unknown key and bad value, says where it was, and keeps the rest. */
export function validate<Output>(document: PolicyDocument, schema: z.ZodType<Output>): Validated<Output> {
  const problems = [...document.problems];
  let written = document.value;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const result = schema.safeParse(written);
    if (result.success) return { written, value: result.data, problems };
    const faults = faultsOf(result.error);
    // A key with nothing after it is one whose items are commented out. It counts as absent.
    const blank = faults.map(({ path }) => reach(written, path)).filter(({ value }) => value === null);
    if (round === 0 && blank.length > 0) {
      const paths = blank.map(({ path }) => path).filter((path) => typeof path.at(-1) === "string");
      if (paths.length > 0) return validate({ ...document, value: without(written, paths) }, schema);
    }
    if (round === 0) {
      const known = schemaKeys(schema);
      const stated = faults.filter(({ path }) => reach(written, path).value !== null);
      const errorsFirst = stated.toSorted(
        (a, b) => Number(a.issue.code === "unrecognized_keys") - Number(b.issue.code === "unrecognized_keys"),
      );
      problems.push(...errorsFirst.slice(0, MAX_PROBLEMS).map((fault) => describe(fault, document, known)));
    }
    const bad = faults.map(({ path }) => reach(written, path).path);
    if (bad.some((path) => path.length === 0)) break;
    written = without(written, bad);
  }
  return { written: {}, value: undefined, problems };
}
