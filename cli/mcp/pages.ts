import { PermanentError } from "@riffle/engine/errors";
import * as z from "zod";

const PAGE_CHARS = 16_000;

export const Page = z.int().min(1).default(1).describe("The page to read, from 1");

/** Pages end between lines where they can. Mask the text first, since a page may end inside a secret. */
export function pageOf(text: string, page: number) {
  const starts = [0];
  for (let start = 0; text.length - start > PAGE_CHARS; starts.push(start)) {
    const lineEnd = text.lastIndexOf("\n", start + PAGE_CHARS - 1);
    start = lineEnd >= start ? lineEnd + 1 : start + PAGE_CHARS;
  }
  if (page > starts.length) throw new PermanentError(`The last page is ${starts.length}.`);
  const nextPage = page < starts.length ? page + 1 : undefined;
  return { page, pages: starts.length, nextPage, text: text.slice(starts[page - 1], starts[page]) };
}
