/** Spares most of a repository's paths the scan: a token is long and no mere words, and a password needs its name. */
const MAY_HOLD_SECRET =
  /[=:]|\d(?:[\w.-]{16}|(?<=[\w.-]{16}))|[_-][A-Za-z]{20}|[A-Z]{12}|(?:[a-z][A-Z]{2}.*){2}/;
/** Kept, since they tell the file's language and whether it is a test. */
const EXTENSIONS = /(?:\.[a-z][a-z\d]{0,5}){0,2}$/;

/** Folders are masked one by one, so that a secret in one name cannot take the others out of a policy's globs. */
function maskPath(path: string, mask: (text: string) => string): string {
  if (!MAY_HOLD_SECRET.test(path)) return path;
  const maskName = (name: string) => {
    const stem = name.replace(EXTENSIONS, "");
    return mask(stem) + name.slice(stem.length);
  };
  return path.split("/").map(maskName).join("/");
}

/**
 * The names by which files with a secret in their path are known. Two that would share one are numbered, which
 * tells nothing of either secret.
 */
export class MaskedPaths {
  readonly #mask: (text: string) => string;
  readonly #masked = new Map<string, string>();
  readonly #real = new Map<string, string>();

  /** The same files of a change give the same names, in whatever order they come. */
  constructor(
    files: readonly { path: string; oldPath?: string | undefined }[],
    mask: (text: string) => string,
  ) {
    this.#mask = mask;
    this.#add(files.flatMap(({ path, oldPath = path }) => [path, oldPath]).sort());
  }

  #add(paths: readonly string[]): void {
    const taken = new Set(paths.filter((path) => path.includes("<REDACTED:")));
    for (const path of paths) {
      const masked = this.#masked.has(path) ? path : maskPath(path, this.#mask);
      if (masked === path) continue;
      let name = masked;
      for (let number = 2; this.#real.has(name) || taken.has(name); number++)
        name = masked.replace(/<REDACTED:\w+>/, `$&~${number}`);
      this.#masked.set(path, name);
      this.#real.set(name, path);
    }
  }

  readonly masked = (path: string): string => this.#masked.get(path) ?? path;

  readonly real = (path: string): string => this.#real.get(path) ?? path;

  maskIn(text: string): string {
    let masked = this.masked(text);
    for (const [path, name] of this.#masked) masked = masked.replaceAll(path, () => name);
    return masked;
  }

  /** A copy of a record in which no text holds such a path. A forge knows no file by its mask, so its anchor goes. */
  maskAll(record: object): unknown {
    const named: string[] = [];
    const json = JSON.stringify(record, (key, value) => {
      if (key === "path" && typeof value === "string") named.push(value);
      return value;
    });
    this.#add(named);
    if (this.#masked.size === 0) return record;
    return JSON.parse(json, (key, value) => {
      if (key === "anchor" && (this.#real.has(value.path) || this.#real.has(value.oldPath))) return undefined;
      return typeof value === "string" ? this.maskIn(value) : value;
    });
  }

  /** A stored finding, at the files that its masked paths stand for. */
  unmask<T extends { path: string; otherPlaces: { path: string }[] }>(finding: T): T {
    const otherPlaces = finding.otherPlaces.map((place) => ({ ...place, path: this.real(place.path) }));
    return { ...finding, path: this.real(finding.path), otherPlaces };
  }
}
