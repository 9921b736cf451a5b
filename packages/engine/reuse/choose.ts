import type { ChangedFile } from "../change/change.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { MAX_FOCUS, type ReviewRequest } from "../review-request.ts";
import { digest } from "../text/digest.ts";
import { clip } from "../text/lines.ts";
import { reusableResults } from "./file-results.ts";
import type { Memo } from "./memo.ts";

type Asked = Pick<ReviewRequest, "afresh" | "focus">;

/** Which of the last review's results still hold under `setup`, a digest of all but the code that shaped them. */
export async function chooseReuse(
  files: readonly ChangedFile[],
  memo: Memo | undefined,
  setup: string,
  asked: Asked,
  code: MaskedCode,
) {
  const isAfresh = asked.afresh !== undefined && asked.afresh !== memo?.afresh;
  const focus = asked.focus && clip(code.mask(asked.focus), MAX_FOCUS);
  const focusKey = focus && digest(focus);
  const reusable = await reusableResults(files, isAfresh ? undefined : memo, setup, code);
  for (const [path, result] of reusable) if (focus && result.focus !== focusKey) reusable.delete(path);
  // Whoever asks for a fresh or a focused review wants every finding, so none of them is late.
  return { reusable, focus, focusKey, wantsAll: isAfresh || Boolean(focus) };
}
