import type { PolicyProblem } from "../artifact/plan.ts";
import { errorsIn } from "../artifact/rules.ts";
import { CENTRAL_KEYS, CentralScope, ConfigFile, names, type Subject } from "./central-config.ts";
import { Config } from "./config.ts";
import { documentOf, type PolicyDocument, readDocument } from "./document.ts";
import { type PolicyLimits, refusals } from "./limits.ts";
import { type Locks, lockRefusal } from "./locks.ts";
import type { Policy } from "./policy.ts";
import { lostSecurityKey, mayHideSecurity } from "./redaction.ts";
import { isRecord, validate } from "./validate.ts";

/** The user's or the deployment's values. `name` is shown as their origin; text named `*.json` is JSON. */
export interface ConfigTier {
  name: string;
  text: string;
}

export interface ConfigTiers {
  defaults?: ConfigTier | undefined;
  /** From the command line, in the shape of the file. */
  overrides?: unknown;
  /** Absent on a user's own machine. */
  limits?: PolicyLimits | undefined;
}

/** Each value under its dotted key. A list is one value. */
export function flatten(value: unknown, key = ""): [key: string, value: unknown][] {
  if (value === undefined || value === null) return [];
  if (!isRecord(value) || Array.isArray(value)) return [[key, value]];
  return Object.entries(value).flatMap(([name, child]) => flatten(child, key ? `${key}.${name}` : name));
}

/** The reverse of `flatten`. */
export function nest(values: Iterable<[string, unknown]>): Record<string, unknown> {
  const root: Record<string, unknown> = {};
  for (const [key, value] of values) {
    const path = key.split(".");
    let section = root;
    for (const name of path.slice(0, -1)) {
      const inner = section[name];
      section = section[name] = isRecord(inner) ? inner : {};
    }
    section[path.at(-1) ?? key] = value;
  }
  return root;
}

/** One key as a file sets it. */
export interface Assignment {
  key: string;
  written: unknown;
  /** In its clean form. */
  value: unknown;
  file: string;
  line: number | undefined;
}

export interface Layer {
  config: Config;
  assignments: Assignment[];
  problems: PolicyProblem[];
  /** What a mistake cost it may be meant to keep something from a model. */
  losesSecurity: boolean;
}

export const originOf = ({ file, line }: Pick<Assignment, "file" | "line">) =>
  line ? `${file}:${line}` : file;

export function ignored({ file, line, key }: Assignment, reason: string): PolicyProblem {
  return { level: "warning", file, line, key, message: `ignored: ${reason}` };
}

function toLayer(document: PolicyDocument, checked: ReturnType<typeof validate<Config>>): Layer {
  const config = checked.value ?? Config.parse({});
  const clean = new Map(flatten(config));
  const assignments = flatten(checked.written).map(([key, written]) => {
    return {
      key,
      written,
      value: clean.get(key),
      file: document.file,
      line: document.lineOf(key.split(".")),
    };
  });
  const problems = [...checked.problems];
  const lostKey = lostSecurityKey(document.value, checked.value && checked.written);
  // An unknown key is otherwise only a warning.
  if (lostKey !== undefined && errorsIn(problems).length === 0) {
    const message = "is not understood, and may be meant to keep something from a model";
    problems.push({ level: "error", file: document.file, key: lostKey, message });
  }
  return { config, assignments, problems, losesSecurity: lostKey !== undefined || mayHideSecurity(document) };
}

/** Any file but the central policy's. */
export function readLayer(document: PolicyDocument): Layer {
  const { assignments, problems, ...layer } = toLayer(document, validate(document, ConfigFile));
  const misplaced = assignments.filter(({ key }) => CENTRAL_KEYS.includes(key));
  return {
    ...layer,
    assignments: assignments.filter((assignment) => !misplaced.includes(assignment)),
    problems: [...problems, ...misplaced.map((one) => ignored(one, "only the central policy can set it"))],
  };
}

export interface CentralSettings {
  /** The file's own values, then those of each scope that names the repository. */
  layers: Layer[];
  locks: Locks;
  related: string[];
}

export function readCentralSettings(document: PolicyDocument, subject: Subject | undefined): CentralSettings {
  const top = validate(document, ConfigFile);
  const written =
    isRecord(document.value) && Array.isArray(document.value.scopes) ? document.value.scopes : [];
  const scopes = written.flatMap((value: unknown, at) => {
    const scope: PolicyDocument = {
      ...documentOf(document.file, value),
      lineOf: (path) => document.lineOf(["scopes", at, ...path]),
    };
    const checked = validate(scope, CentralScope);
    return checked.value && names(checked.value, subject) ? [{ document: scope, checked }] : [];
  });
  const locks: Locks = {};
  const layers = [{ document, checked: top }, ...scopes].map(({ document, checked }) => {
    const origin = originOf({ file: document.file, line: document.lineOf(["locked"]) });
    for (const key of checked.value?.locked ?? []) locks[key] = origin;
    const isWithheld = subject?.isPublic && !checked.value?.public;
    const others = [
      ...CENTRAL_KEYS,
      "repositories",
      ...(isWithheld ? ["review.additionalInstructions"] : []),
    ];
    const layer = toLayer(document, checked);
    return { ...layer, assignments: layer.assignments.filter(({ key }) => !others.includes(key)) };
  });
  const isSubject = (name: string) => name.toLowerCase() === subject?.name.toLowerCase();
  const related = (top.value?.related ?? []).filter((group) => !subject || group.some(isSubject)).flat();
  return { layers, locks, related: [...new Set(related)].filter((name) => !isSubject(name)) };
}

/** What one tier says in these, a higher one cannot take back. */
const ADDITIVE = ["review.additionalInstructions", "include.files", "security.redact.denyFiles"];

export interface Resolved
  extends Pick<Policy, "config" | "origins" | "overridden" | "problems" | "denyListUnknown"> {
  /** The configuration without the repository's file. */
  inherited: Config;
}

/** Lays each tier over the one below: built-in values, `defaults`, `central`, the repository's file, `overrides`. */
export function resolveConfig(
  repositoryFile: Layer | undefined,
  central: CentralSettings | undefined,
  { defaults, overrides, limits }: ConfigTiers,
): Resolved {
  const values = new Map<string, unknown>();
  const resolved: Omit<Resolved, "config" | "inherited"> = {
    origins: {},
    overridden: [],
    problems: [],
    denyListUnknown: false,
  };
  const current = () => Config.parse(nest(values));

  function assign(assignment: Assignment) {
    const { key, written, value } = assignment;
    const adds = ADDITIVE.includes(key);
    const below = values.get(key);
    const origin = originOf(assignment);
    if (!adds || !Array.isArray(value)) values.set(key, written);
    else if (!Array.isArray(below)) values.set(key, value);
    else {
      const added = key.endsWith("Instructions") ? value : value.filter((glob) => !glob.startsWith("!"));
      values.set(key, [...new Set([...below, ...added])]);
    }
    resolved.origins[key] = adds && below ? `${resolved.origins[key]}, ${origin}` : origin;
  }

  /** `bounds` is what a team's file builds on. It is absent for the operator's and the user's own tiers. */
  function lay(layer: Layer | undefined, bounds?: Config, locks: Locks = {}) {
    if (!layer) return;
    resolved.problems.push(...layer.problems);
    resolved.denyListUnknown ||= layer.losesSecurity;
    const refused = bounds && refusals(layer.config, bounds, limits);
    const held = new Map(flatten(bounds));
    for (const assignment of layer.assignments) {
      const { key, value } = assignment;
      const locked = bounds && lockRefusal(locks, bounds, key, value, held.get(key));
      const refusal = locked ?? refused?.get(key);
      if (locked) resolved.overridden.push({ key, value: assignment.written, origin: originOf(assignment) });
      if (refusal) resolved.problems.push(ignored(assignment, refusal));
      else assign(assignment);
    }
  }

  lay(defaults && readLayer(readDocument(defaults.name, defaults.text)));
  lay(
    limits?.outsiders && readLayer(documentOf("the operator", { review: { outsiders: limits.outsiders } })),
  );
  const operator = current();
  for (const layer of central?.layers ?? []) lay(layer, operator);
  const inherited = current();
  lay(repositoryFile, inherited, central?.locks);
  if (overrides !== undefined) lay(readLayer(documentOf("the command line", overrides)));
  return { ...resolved, config: current(), inherited };
}
