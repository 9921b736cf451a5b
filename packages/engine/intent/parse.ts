import { isRecord } from "../policy/validate.ts";
import { IntentDocument } from "./document.ts";
import { ReviewAssistDocument } from "./review-assist.ts";

export function parseIntent(text: string): IntentDocument | { problem: string } {
  try {
    const json: unknown = JSON.parse(text);
    const parsed = (
      isRecord(json) && "schema_version" in json ? ReviewAssistDocument : IntentDocument
    ).safeParse(json);
    if (parsed.success) return parsed.data;
    const [issue] = parsed.error.issues;
    return { problem: `${issue?.path.join(".") || "document"}: ${issue?.message}` };
  } catch {
    return { problem: "it is not JSON" };
  }
}
