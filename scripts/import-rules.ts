export interface Import {
  from: string;
  to: string;
}

/** A workspace may import only from a lower layer, or from a sibling package. */
function layerOf(path: string): number {
  return ["packages/engine/", "packages/", "functions/", "cli/"].findIndex((prefix) =>
    path.startsWith(prefix),
  );
}

const workspaceOf = (path: string) =>
  path
    .split("/")
    .slice(0, path.startsWith("cli/") ? 1 : 2)
    .join("/");

function directionFault({ from, to }: Import): string | undefined {
  if (workspaceOf(from) === workspaceOf(to) || to === "package.json") return;
  if (layerOf(to) < 0) return `${from} imports ${to}, which is not product code`;
  if (layerOf(to) > layerOf(from)) return `${from} imports ${to}, against the direction`;
  if (from.startsWith("functions/") && to.startsWith("functions/"))
    return `${from} imports another function: ${to}`;
}

/** An import counts between the two siblings, files or folders, at which the paths part. */
function betweenSiblings({ from, to }: Import): Import {
  const [a, b] = [from.split("/"), to.split("/")];
  const depth = a.findIndex((segment, index) => segment !== b[index]) + 1;
  return { from: a.slice(0, depth).join("/"), to: b.slice(0, depth).join("/") };
}

function cycleFaults(imports: readonly Import[]): string[] {
  const edges = new Map<string, Map<string, Import>>();
  for (const written of imports) {
    const { from, to } = betweenSiblings(written);
    edges.set(from, (edges.get(from) ?? new Map()).set(to, written));
  }
  const faults: string[] = [];
  const finished = new Set<string>();
  const visit = (node: string, trail: [string, Import][]) => {
    if (finished.has(node)) return;
    const start = trail.findIndex(([visited]) => visited === node);
    if (start >= 0) {
      faults.push(
        `cycle: ${trail
          .slice(start)
          .map(([, { from, to }]) => `${from} imports ${to}`)
          .join("; ")}`,
      );
      return;
    }
    for (const [next, written] of edges.get(node) ?? []) visit(next, [...trail, [node, written]]);
    finished.add(node);
  };
  for (const node of edges.keys()) visit(node, []);
  return faults;
}

export function importFaults(imports: readonly Import[]): string[] {
  return [...imports.flatMap((written) => directionFault(written) ?? []), ...cycleFaults(imports)];
}

const MAY_NAME_A_FORGE = [
  /^packages\/platforms\/(github\/|gitlab\/|(event|descriptors|forges)\.ts$)/,
  // These read other people's files, which have such names for their sections and secrets.
  /^cli\/policy\/foreign-settings\.ts$|^packages\/engine\/redaction\//,
];

/** A forge's name as a value or a key. Comments, paths such as `.github/` and examples such as `gitlab:acme` pass. */
const FORGE_NAME = /^(?!\s*(?:\/\/|\/?\*)).*(?<![\w-]|\W\.)git(?:hub|lab)(?![\w-]|[:.]\w)/m;

export function forgeFaults(path: string, source: string): string[] {
  const isFault = FORGE_NAME.test(source) && !MAY_NAME_A_FORGE.some((allowed) => allowed.test(path));
  return isFault ? [`${path} names a forge: ask its descriptor instead`] : [];
}
