import { isBelow } from "../text/paths.ts";
import type { Config } from "./config.ts";
import { isStricter, type Locks, lockRefusal } from "./locks.ts";
import type { FolderSettings, Policy } from "./policy.ts";
import { flatten, ignored, type Layer, originOf } from "./resolve-config.ts";

const FOLDER_KEYS = [
  "review.additionalInstructions",
  "review.severity",
  "review.depth",
  "exclude.files",
  "include.files",
  "gate.failOn",
];

/** What each folder's own `.riffle.yaml` adds to the repository's settings. `layers` come shallowest first. */
export function resolveFolders(
  layers: readonly (Layer & { folder: string; file: string })[],
  root: Config,
  locks: Locks,
): Pick<Policy, "folders" | "rules" | "overridden" | "problems"> {
  const resolved: ReturnType<typeof resolveFolders> = {
    folders: [],
    rules: [],
    overridden: [],
    problems: [],
  };
  for (const { folder, file, config, assignments, problems } of layers) {
    const above = resolved.folders.filter((other) => isBelow(folder, other.folder));
    const held = new Map([root, ...above.map(({ config }) => config)].flatMap((one) => flatten(one)));
    const origins: FolderSettings["origins"] = {};
    resolved.problems.push(...problems);
    for (const assignment of assignments.filter(({ key }) => key !== "version" && key !== "$schema")) {
      const { key, value, written } = assignment;
      // A folder's globs start at the folder, so they are never the same as those that hold above it.
      const before = Array.isArray(value) ? [] : held.get(key);
      const locked = lockRefusal(locks, root, key, value, before);
      const origin = originOf(assignment);
      if (!FOLDER_KEYS.includes(key)) {
        resolved.problems.push(ignored(assignment, `a folder can set only ${FOLDER_KEYS.join(", ")}`));
      } else if (locked) {
        resolved.overridden.push({ key, value: written, origin });
        resolved.problems.push(ignored(assignment, locked));
      } else if (key === "gate.failOn" && isStricter(key, before, value)) {
        resolved.problems.push(ignored(assignment, `a folder's gate can only be stricter than ${before}`));
      } else origins[key] = origin;
    }
    const taken = <Value>(key: string, value: Value) => (key in origins ? value : undefined);
    const { review, exclude, include, gate } = config;
    resolved.folders.push({
      folder,
      origins,
      config: {
        review: {
          severity: taken("review.severity", review.severity),
          depth: taken("review.depth", review.depth),
        },
        exclude: { files: taken("exclude.files", exclude.files) },
        include: { files: taken("include.files", include.files) },
        gate: { failOn: taken("gate.failOn", gate.failOn) },
      },
    });
    const text = taken("review.additionalInstructions", review.additionalInstructions)?.join("\n") ?? "";
    resolved.rules.unshift({
      path: file,
      folder,
      applyTo: [],
      except: [],
      standing: "own",
      text,
      truncated: false,
    });
  }
  return resolved;
}
