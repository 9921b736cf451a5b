import { expect, test } from "vitest";
import { createTransport } from "./transport.ts";

const [home, elsewhere] = ["http://127.0.0.1:1", "http://127.0.0.1:2"];
const init = { headers: { "private-token": "secret" } };

function transport(location) {
  const seen = [];
  const fetch = async (url, { headers }) => {
    seen.push([url, headers && `${headers["private-token"]} ${headers["x-key"]}`]);
    return url.endsWith("/first")
      ? new Response(null, { status: 302, headers: { location } })
      : new Response("ok");
  };
  return {
    seen,
    send: createTransport({
      name: "GitLab",
      url: home,
      urlSetting: "GITLAB_URL",
      tokenSetting: "T",
      headers: { "x-key": "key" },
      fetch,
    }),
  };
}

test("a redirect on the configured host keeps the token", async () => {
  const { send, seen } = transport("/second");
  await send(`${home}/first`, init, "read");
  expect(seen.at(-1)).toEqual([`${home}/second`, "secret key"]);
});

test("only a download follows a redirect to another host, and without the token or a gateway's key", async () => {
  const { send, seen } = transport(`${elsewhere}/second`);
  await expect(send(`${home}/first`, init, "read")).rejects.toThrow(/GITLAB_URL/);
  await send(`${home}/first`, init, "download");
  expect(seen.filter(([url]) => url.startsWith(elsewhere))).toEqual([[`${elsewhere}/second`, undefined]]);
});

test("a paging link to another host is not requested", async () => {
  const { send, seen } = transport();
  await expect(send(`${elsewhere}/page-2`, init, "read")).rejects.toThrow(/requests go only to/);
  expect(seen).toEqual([]);
});

test("endless redirects end", async () => {
  await expect(transport("/first").send(`${home}/first`, init, "read")).rejects.toThrow(/keeps redirecting/);
});
