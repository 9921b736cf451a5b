import { afterAll, expect, test } from "vitest";
import { removeScratchFolders, writeFiles } from "./git-folder.ts";
import { follow, homeWith, shows } from "./guide.ts";

afterAll(removeScratchFolders);

test.each([
  ["a\n…\nd", "a\nb\nc\nd", true],
  ["took 0.4 s at 1a2b3c4", "took 12 ms at 9f8e7d6", true],
  ["a\nc", "a\nb\nc", false],
  ["…\n2 findings", "a\n12 findings", false],
  ["a", "a\nb", false],
])("%j shows %j: %s", (shown, printed, expected) => expect(shows(shown, printed)).toBe(expected));

test.each(["false && true", "false | cat"])("a page whose %j fails is not followed", async (command) => {
  const home = homeWith();
  writeFiles(home, { "page.md": `\`\`\`sh\n${command}\ntrue\n\`\`\`\n` });
  await expect(follow(`${home}/page.md`, { home, cwd: home, env: {} })).rejects.toThrow(command);
});
