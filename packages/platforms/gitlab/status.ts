import { Commits } from "@gitbeaker/rest";
import { clip } from "@riffle/engine/text/lines";
import { CHECK_NAME, type Forge, statusOfCheck } from "../forge.ts";
import { isRefusal } from "../http/failure.ts";
import type { Session } from "./session.ts";

const STATES = { running: "running", failure: "failed", success: "success" } as const;

/** A commit status joins a pipeline or creates one, and so can stall or satisfy a merge rule: only a gate gets it. */
export function statusWriter({ project, writer }: Session): Forge["setCheck"] {
  return async (check) => {
    const { head, title, gate } = check;
    if (!gate) return;
    const status = { name: CHECK_NAME, description: clip(title, 255) };
    try {
      await new Commits(writer().options).editStatus(project.id, head, STATES[statusOfCheck(check)], status);
    } catch (error) {
      // GitLab's answer to a status that is in this state already.
      if (!isRefusal(error, 400) || !error.message.includes("Cannot transition status")) throw error;
    }
  };
}
