import type { Rule } from "../policy.ts";
import {
  codeRabbit,
  codeRabbitInstructions,
  copilot,
  cursor,
  type Format,
  greptile,
  greptileFiles,
  ownRule,
  prAgent,
  program,
  prose,
} from "./formats.ts";

export interface Reader {
  /** A file, or with `files` a directory. */
  place: string;
  files?: RegExp;
  /** Any folder may have one, which then holds for that folder and below. */
  nested?: boolean;
  format: Format;
  /** By default, for reviewers. */
  standing?: Rule["standing"];
  /** Set for the files that `review.readOtherReviewers` turns off. */
  vendor?: string;
  /** It is not read beside a file whose path, from the same folder, starts with one of these. */
  unless?: string[];
  /** The Markdown files that it links to are part of it. */
  followsLinks?: boolean;
}

export const OWN_RULES = /^rules\.md$|^rules\.d\/[^/]+\.md$/i;
const CODE_RABBIT = [".coderabbit.yaml", ".coderabbit.yml"];

const of = (vendor: string, ...readers: Reader[]) => readers.map((reader) => ({ ...reader, vendor }));

/** Every file that holds rules, in the order in which the model is given them. */
export const READERS: Reader[] = [
  { place: ".riffle", files: OWN_RULES, nested: true, format: ownRule, standing: "own" },
  { place: ".river", files: OWN_RULES, format: ownRule, standing: "own" },
  { place: "REVIEW.md", nested: true, format: ownRule },
  ...of(
    "CodeRabbit",
    { place: ".coderabbit.yaml", format: codeRabbit },
    { place: ".coderabbit.yml", format: codeRabbit, unless: [".coderabbit.yaml"] },
    { place: ".coderabbit.config.ts", format: program, unless: CODE_RABBIT },
    { place: ".coderabbit/instructions", files: /\.md$/, nested: true, format: codeRabbitInstructions },
  ),
  ...of(
    "PR-Agent",
    { place: ".pr_agent.toml", format: prAgent },
    { place: "best_practices.md", format: prose },
  ),
  ...of(
    "Greptile",
    { place: ".greptile/config.json", nested: true, format: greptile },
    { place: ".greptile/rules.md", nested: true, format: prose },
    { place: ".greptile/files.json", nested: true, format: greptileFiles },
    { place: "greptile.json", format: greptile, unless: [".greptile/"] },
  ),
  ...of("Bugbot", { place: ".cursor/BUGBOT.md", nested: true, format: prose, followsLinks: true }),
  ...of("Gemini", { place: ".gemini/styleguide.md", format: prose }),
  { place: "AGENTS.md", nested: true, format: prose, standing: "agents" },
  { place: "CLAUDE.md", nested: true, format: prose, standing: "agents" },
  { place: ".github/copilot-instructions.md", format: prose, standing: "agents" },
  ...of("Copilot", {
    place: ".github/instructions",
    files: /\.instructions\.md$/,
    format: copilot,
    standing: "authors",
  }),
  ...of(
    "Cursor",
    { place: ".cursor/rules", files: /\.mdc$/, nested: true, format: cursor, standing: "authors" },
    { place: ".cursorrules", format: prose, standing: "authors" },
  ),
];

/** The folder that a file holds rules for, if it is one of this reader's. */
export function ownerOf({ place, files, nested }: Reader, path: string): string | undefined {
  const at = `/${path}/`.lastIndexOf(`/${place}/`);
  if (at === -1 || (at > 0 && !nested)) return undefined;
  const rest = path.slice(at + place.length + 1);
  return (files ? files.test(rest) : rest === "") ? path.slice(0, Math.max(0, at - 1)) : undefined;
}
