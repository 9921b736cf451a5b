import { expect, test } from "vitest";
import { parseChangeUrl } from "./change-url.ts";

const hosted = {
  github: { apiUrl: "https://git.example/api/v3" },
  gitlab: { url: "https://lab.example/gitlab/" },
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
