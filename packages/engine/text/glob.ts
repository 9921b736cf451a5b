const MAX_LENGTH = 500;
const MAX_ALTERNATIVES = 200;

/** `@(a|b)` and `?(a|b)` are braces by another name, and so is `+(a|b)` as people use it. */
function withoutExtglobs(glob: string): string {
  return glob.replace(/([@+?])\(([^()]*)\)/g, (_, kind: string, choices: string) => {
    return `{${choices.replaceAll("|", ",")},${kind === "?" ? "" : choices.split("|")[0]}}`;
  });
}

function expandBraces(glob: string): string[] | undefined {
  const done = new Set<string>();
  const pending = [glob];
  for (let steps = 0, next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (++steps > MAX_ALTERNATIVES * 2) return undefined;
    const group = /(?<!\\)\{([^{}]*)\}/.exec(next);
    if (!group) done.add(next);
    for (const choice of group?.[1]?.split(",") ?? []) {
      pending.push(next.replace(/(?<!\\)\{[^{}]*\}/, () => choice.trim()));
    }
  }
  return done.size > MAX_ALTERNATIVES ? undefined : [...done];
}

/** The text as a regular expression that matches only itself. Node 20 lacks `RegExp.escape`. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

function characterClass(token: string): string {
  const members = token
    .slice(1, -1)
    .replace(/^[!^]/, "")
    .replace(/(.)-(.)|./gs, (single, from?: string, to?: string) => {
      if (from === undefined || to === undefined) return single === "-" ? "\\-" : escapeRegExp(single);
      return from <= to ? `${escapeRegExp(from)}-${escapeRegExp(to)}` : "";
    });
  return `(?!/)[${/^\[[!^]/.test(token) ? "^" : ""}${members}]`;
}

function fixedWidth(piece: string): string {
  return piece.replace(/\\.|\[[^\]]+\]|./gs, (token) => {
    if (token === "?") return "[^/]";
    if (token.length === 1) return escapeRegExp(token);
    return token.startsWith("[") ? characterClass(token) : escapeRegExp(token.slice(1));
  });
}

/**
 * Each inner wildcard takes its first match and, being in a look-ahead, never gives it back. That loses no
 * match, and keeps the time at path length times glob length, where plain backtracking is exponential.
 */
function toRegExp(segments: string[]): RegExp {
  let groups = 0;
  const join = ([first = "", ...rest]: string[], gap: string) => {
    const last = rest.pop();
    const inner = rest.map((piece) => `(?=(?<g${++groups}>${gap}*?${piece}))\\k<g${groups}>`);
    return first + inner.join("") + (last === undefined ? "" : `${gap}*${last}`);
  };
  const runs = [""];
  for (const segment of segments) {
    if (segment === "**") {
      runs.push("");
      continue;
    }
    const pattern = join(segment.split(/\*+/).map(fixedWidth), "[^/]");
    // Route folders such as `[id]` are written as they are named.
    const asNamed = segment.includes("[") ? `(?=(?<g${++groups}>${escapeRegExp(segment)}/|${pattern}/))` : "";
    runs[runs.length - 1] += asNamed ? `${asNamed}\\k<g${groups}>` : `${pattern}/`;
  }
  return new RegExp(`^${join(runs, "(?:[^/]*/)")}$`);
}

function toSegments(glob: string): string[] {
  const anchored = glob.replace(/\/+$/, "").includes("/");
  const segments = glob
    .split("/")
    .filter((segment) => segment !== "" && segment !== ".")
    .flatMap((segment) => (/^\*\*[^*]/.test(segment) ? ["**", segment.slice(1)] : [segment]));
  const last = segments.at(-1) ?? "";
  if (last === "**" || glob.endsWith("/")) segments.push("**", "*");
  else if (!last.includes("*")) segments.push("**");
  return anchored ? segments : ["**", ...segments];
}

function compile(glob: string): RegExp[] | undefined {
  if (glob.length > MAX_LENGTH) return undefined;
  const slashed = glob.replace(/\\(?![[\]{}()!])/g, "/");
  return expandBraces(withoutExtglobs(slashed))
    ?.filter((alternative) => alternative !== "")
    .map((alternative) => toRegExp(toSegments(alternative)));
}

/** Why a glob cannot be used, if it cannot. */
export function globFault(glob: string): string | undefined {
  if (/[!*]\([^()]*\|[^()]*\)|(?:^|\/)!\(/.test(glob)) {
    return "!(…) and *(…) are not supported: use {a,b}, or a later glob that starts with !";
  }
  if (compile(glob)) return undefined;
  return `a glob may have ${MAX_LENGTH} characters and ${MAX_ALTERNATIVES} alternatives at most`;
}

/** How many patterns the globs come to with their braces expanded, which is what matching a path costs. */
export function countPatterns(globs: readonly string[]): number {
  return globs.reduce(
    (sum, glob) => sum + (expandBraces(withoutExtglobs(glob.slice(0, MAX_LENGTH)))?.length ?? 0),
    0,
  );
}

/**
 * Globs as in `.gitignore`: one with no slash matches at any depth, a folder's name covers what is in it, dot
 * files count, and a later `!glob` takes paths back. A glob past the size bounds matches nothing.
 */
export function globMatcher(globs: readonly string[]): (path: string) => boolean {
  const lastFirst = globs.toReversed().flatMap((written) => {
    const glob = written.trim();
    const wanted = !glob.startsWith("!");
    return (compile(wanted ? glob : glob.slice(1)) ?? []).map((pattern) => ({ pattern, wanted }));
  });
  return (path) => {
    const terminated = `${path}/`;
    return lastFirst.find(({ pattern }) => pattern.test(terminated))?.wanted ?? false;
  };
}
