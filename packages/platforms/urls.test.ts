import { expect, test } from "vitest";
import { linesUrl, parseChangeUrl } from "./urls.ts";

const hosted = {
  GITHUB_API_URL: "https://git.example/api/v3",
  GITLAB_URL: "https://lab.example/gitlab/",
};

test.each([
  ["https://github.com/acme/shop/pull/7/files#diff", {}, "github", "acme/shop"],
  ["https://git.example/acme/shop.js/pull/7", hosted, "github", "acme/shop.js"],
  ["https://gitlab.com/a/b/c/-/merge_requests/7?view=inline", {}, "gitlab", "a/b/c"],
  ["https://lab.example/gitlab/a/b/-/merge_requests/7/diffs", hosted, "gitlab", "a/b"],
])("%s", (url, hosts, forge, path) => {
  expect(parseChangeUrl(url, hosts)).toEqual({ forge, path, number: 7 });
});

test.each([
  ["https://github.com/acme/shop/pull/7", /GITHUB_API_URL/],
  ["http://git.example/acme/shop/pull/7", /GITHUB_API_URL/],
  ["https://git.example@other.example/acme/shop/pull/7", /other\.example/],
  ["https://lab.example/a/b/-/merge_requests/7", /GITLAB_URL/],
  ["https://git.example/acme/shop/issues/7", /expected a URL/],
  ["pull/7", /expected a URL/],
])("refuses %s", (url, message) => {
  expect(() => parseChangeUrl(url, hosted)).toThrow(message);
});

test.each([
  [
    "github",
    "https://git.example/a/b/pull/7",
    "https://git.example/a/b/blob/c0ffee/app/%28x%29/%23%20y.md?plain=1#L3",
    "-L5",
  ],
  [
    "gitlab",
    "https://lab.example/lab/a/b/-/merge_requests/7",
    "https://lab.example/lab/a/b/-/blob/c0ffee/app/%28x%29/%23%20y.md?plain=1#L3",
    "-5",
  ],
])("links to lines on %s, whatever the file's name holds", (forge, change, link, range) => {
  const place = { commit: "c0ffee", path: "app/(x)/# y.md", line: 3 };
  expect(linesUrl(forge, change, place)).toBe(link);
  expect(linesUrl(forge, change, { ...place, endLine: 5 })).toBe(link + range);
});
