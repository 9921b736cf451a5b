import { afterAll, expect, test } from "vitest";
import { gitFolder, removeScratchFolders } from "../../../test/support/git-folder.ts";
import { readRemotes } from "./remotes.ts";

afterAll(removeScratchFolders);

test("reads each way of writing a remote, upstream first, and leaves out folders and passwords", async () => {
  const { root, git } = gitFolder();
  const addresses = {
    alias: "work:acme/shop.git",
    folder: "/srv/shop.git",
    file: "file:///srv/shop.git",
    drive: "C:/srv/shop",
    origin: "git@example.com:me/shop.git",
    upstream: "https://me:password@example.com:8443/acme/web/shop.git/",
  };
  for (const [name, address] of Object.entries(addresses)) git("remote", "add", name, address);
  expect(await readRemotes({ cwd: root, env: {} })).toEqual([
    { name: "upstream", path: "acme/web/shop", url: "https://example.com/acme/web/shop" },
    { name: "origin", path: "me/shop", url: "https://example.com/me/shop" },
    { name: "alias", path: "acme/shop", url: undefined },
  ]);
});
