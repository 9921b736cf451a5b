import { expect } from "vitest";

/** If `riffle setup github` has printed its page in this line, clicks through it as a browser would. */
export async function confirmApp(line: string): Promise<void> {
  const page = /http:\S+\?state=\S+/.exec(line)?.[0];
  if (!page) return;
  expect((await fetch(new URL(page).origin)).status).toBe(403);
  const [, action, value] = /action="(.*?)".*value="(.*?)"/s.exec(await (await fetch(page)).text())!;
  await fetch(action!, {
    method: "POST",
    body: new URLSearchParams({ manifest: value!.replaceAll("&quot;", '"') }),
  });
}
