import * as scripted from "../../support/scripted-answers.ts";
import { cloneOf, git } from "./clones.ts";
import { isChosen } from "./options.ts";

/** Real repositories, with the number of files that their timed changes touch. */
const SUBJECTS = [
  { size: "small", name: "gofr-dev/gofr", least: 2, most: 2 },
  { size: "usual", name: "google-gemini/gemini-cli", least: 10, most: 10 },
  { size: "usual", name: "microsoft/semantic-kernel", least: 10, most: 10 },
  { size: "usual", name: "sveltejs/svelte", least: 10, most: 10 },
  { size: "ten times", name: "google-gemini/gemini-cli", least: 70, most: 150 },
];

/** The newest commits that change so many files, oldest first. No one picks them. */
export function commitsOfSize(clone: string, least: number, most: number, count: number): string[] {
  const log = git(
    clone,
    "log",
    "-2000",
    "--first-parent",
    "--min-parents=1",
    "--format=%x00%H",
    "--name-only",
    "--no-renames",
  );
  const commits = log.split("\0").map((entry) => entry.split("\n").filter(Boolean));
  return commits
    .filter(([, ...paths]) => paths.length >= least && paths.length <= most)
    .map(([commit]) => commit!)
    .slice(0, count)
    .reverse();
}

/** Each reviewer reports two of the added lines, so that there is something to verify and post. */
export function withTwoFindings(prompt: string, { listedLines, scriptedAnswer } = scripted): object {
  const added = listedLines(prompt).filter(({ kind, text }) => kind === "added" && text.trim().length > 30);
  return scriptedAnswer(
    prompt,
    added.slice(0, 2).map(({ path, line, text }) => ({ path, line, quote: text.trim() })),
  );
}

export function subjects(count: number) {
  return SUBJECTS.filter(({ size, name }) => isChosen(`${size} ${name}`)).map(
    ({ size, name, least, most }) => ({
      name,
      label: `${size}: ${name.split("/")[1]}`,
      commits: commitsOfSize(cloneOf(name), least, most, count),
    }),
  );
}
