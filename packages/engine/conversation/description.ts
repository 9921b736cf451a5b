import type { Artifact } from "../artifact/artifact.ts";
import type { MaskedCode } from "../code/masked-code.ts";
import { fenced } from "../gateway/fence.ts";
import { copyable } from "../render/neutralize.ts";
import { clip, paragraphs } from "../text/lines.ts";

/** A large change does not fit one prompt, but its review has read all of it. */
export type Overview = Partial<Pick<Artifact, "summary" | "walkthrough">>;

/** Where GitHub and GitLab look for the default template. */
const TEMPLATE =
  /^((\.github\/|docs\/)?pull_request_template\.(md|txt)|\.gitlab\/merge_request_templates\/default\.md)$/i;
const MAX_LENGTH = 6000;

const TASK = `# Task
Propose a title and a description for this change, for its reviewers. reply is the title on its first line, then a blank line, then the description in brief Markdown: what changes and why, what breaks or must be done to roll it out, and which tests it adds. Use the headings of the template, if there is one. Keep the facts, links and issue references of the present description. Invent no motive, claim no testing that the change does not show, tick no box, and leave out your findings. Heed the last message's wishes, if there is one.`;

export async function describeTask(
  { summary, walkthrough = [] }: Overview,
  code: MaskedCode,
): Promise<string> {
  const paths = code.snapshot.paths.filter((path) => TEMPLATE.test(path)).slice(0, 1);
  await code.load(paths);
  const steps = walkthrough.map(({ purpose, paths }) => `- ${purpose} (${clip(paths.join(", "), 200)})`);
  return paragraphs(
    fenced(
      "What your review said of the whole change",
      clip(paragraphs(summary, steps.join("\n")), MAX_LENGTH),
    ),
    fenced("The team's template", clip(paths.flatMap((path) => code.lines(path)).join("\n"), MAX_LENGTH)),
    TASK,
  );
}

export function proposal(reply: string): string {
  const text = clip(reply.trim(), MAX_LENGTH);
  return text && paragraphs("A proposed title and description, to copy and edit:", copyable(text));
}
