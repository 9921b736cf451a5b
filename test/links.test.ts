import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { toHtml } from "./support/active-markup.ts";

const pages = String(
  execFileSync("git", ["ls-files", "-z", "-co", "--exclude-standard", "*.md", ":!test/fixtures"]),
)
  .split("\0")
  .filter(existsSync);
const html = (page: string) => toHtml(readFileSync(page, "utf8"));

/** As GitHub and GitLab make them from headings. */
const anchorsOf = (page: string) =>
  [...html(page).matchAll(/<h\d>(.*?)<\/h\d>/g)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/<.*?>|&\w+;|[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );

const linksOf = (page: string) =>
  [...html(page).matchAll(/<(?:a href|img src)="(?!\w+:)([^"#]*)#?([^"]*)"/g)].map(([, path, anchor]) => ({
    path: path ? join(dirname(page), decodeURI(path)) : page,
    anchor,
  }));

test.each(pages)("every link in %s leads to a file and its heading", (page) => {
  const works = ({ path, anchor }) => existsSync(path) && (!anchor || anchorsOf(path).includes(anchor));
  expect(linksOf(page).filter((link) => !works(link))).toEqual([]);
});

test("the README leads to every page of the manual", () => {
  const linked = linksOf("README.md").map(({ path }) => path);
  expect(linked).toEqual(
    expect.arrayContaining(["docs/try.md", ...pages.filter((page) => page.startsWith("docs/"))]),
  );
});
