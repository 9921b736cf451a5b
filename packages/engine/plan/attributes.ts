import { globMatcher } from "../text/glob.ts";
import { splitLines } from "../text/lines.ts";
import { memoized } from "../text/memoized.ts";
import { foldersAbove } from "../text/paths.ts";

const ATTRIBUTE = /^([-!]?)(linguist-generated|linguist-vendored|gitlab-generated)(?:=(.*))?$/;

interface Line {
  matches(path: string): boolean;
  /** `undefined` takes back what an earlier line said. */
  values: [string, boolean | undefined][];
}

function parse(text: string): Line[] {
  return splitLines(text).flatMap((line) => {
    const [, quoted, bare, rest = ""] = /^\s*(?:"([^"]+)"|([^#!\s]\S*))\s+(.*)/.exec(line) ?? [];
    const pattern = quoted ?? bare;
    const values = rest.split(/\s+/).flatMap((word): Line["values"] => {
      const [, sign, name, value] = ATTRIBUTE.exec(word) ?? [];
      return name ? [[name, sign === "!" ? undefined : sign === "" && value !== "false"]] : [];
    });
    if (!pattern || pattern.endsWith("/") || values.length === 0) return [];
    // Unlike in .gitignore, a pattern that matches a folder says nothing about the files in it.
    const [whole, name] = [globMatcher([pattern]), globMatcher([pattern.replace(/.*\//, "")])];
    const depth =
      pattern.includes("/") && !pattern.includes("**") && pattern.replace(/^\//, "").split("/").length;
    const matches = (path: string) => {
      const parts = path.split("/");
      return whole(path) && name(parts.at(-1) ?? "") && (!depth || depth === parts.length);
    };
    return [{ matches, values }];
  });
}

/**
 * What `.gitattributes` files, given by folder, say of a path: true if generated or vendored, false if expressly
 * neither. A deeper file wins, and within a file the later line.
 */
export function attributesIn(files: ReadonlyMap<string, string>): (path: string) => boolean | undefined {
  const linesIn = memoized((folder: string) => parse(files.get(folder) ?? ""));
  return (path) => {
    const said = foldersAbove(path)
      .reverse()
      .flatMap((folder) =>
        linesIn(folder).filter(({ matches }) => matches(folder ? path.slice(folder.length + 1) : path)),
      );
    const values = [...new Map(said.flatMap((line) => line.values)).values()];
    return values.includes(true) || (values.includes(false) ? false : undefined);
  };
}
