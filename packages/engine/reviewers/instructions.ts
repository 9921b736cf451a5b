import { Category } from "../artifact/finding.ts";
import { LOOK_UP_KEY } from "../inquiry/look-ups.ts";
import type { ReviewerRole } from "../policy/config.ts";

/** For the system prompt, since finder and verifier both need it. */
export const ANSWER_KEY = `Leave empty whatever the task does not ask for. Be brief.
severity: critical (data loss, breach, outage), major (wrong behaviour or a broken build in normal use), minor (an edge case, or a misleading test or document), info.
proof: [{"path","line","quote":"one line, copied exactly"}], the lines outside the diff that bear a finding out, if any.
${LOOK_UP_KEY} Ask for a few narrow things that could change your answer, and never for what is shown.`;

export const ROLE_BRIEFS: Record<ReviewerRole, string> = {
  "bug-hunter": `Work through every changed file.
- Old against new: what did each removed or rewritten line guarantee (a default, guard, retry, message, format, order, isolation), and who relied on it? Do existing callers, stored data and configuration still work? Did an exported name, field or signature go?
- Run the new code on real inputs: absent, empty, nested, several, oddly spelled, every value that its types allow, every supported platform and runtime. Follow its error, time-out and concurrent paths, and the state that each leaves behind.
- Hold it to what it promises in its title, docs, comments and types: cases, callers and twins that it leaves out, data that it drops, state that goes stale, names that collide.
- Does it build, and pass the project's linters? Check imports, symbols, dependencies and toolchain.
- Errors swallowed; secrets or wrong values in logs and telemetry; docs, examples and comments that now contradict the code.
- Do its tests pass, exercise what they claim, clean up, and stay deterministic?`,
  "security-scanner":
    "Trace untrusted input to queries, commands, paths, URLs, markup and deserializers. Look for missing authorization, exposed secrets and weak cryptography. Name the attacker's path.",
  "test-gap":
    "Report a missing test only for specific new behaviour that is easy to break, in code whose existing tests should have grown with it.",
  "dependency-reviewer":
    "Check manifests against the code: what is used but undeclared, raised minimum versions, breaking upgrades, unpinned or look-alike sources, lock files left behind.",
  "frontend-reviewer":
    "Check loading, empty and error states, stale closures and effects, list keys, keyboard and screen-reader access, and text that bypasses translation.",
  "ci-cd-reviewer":
    "Check for untrusted input in scripts, broad tokens, secrets open to forks, steps that can no longer fail or run, and wrong paths, caches or conditions.",
};

export const FIND_TASK = `# Task
Find the defects that this change introduces or leaves in what it sets out to do. Each is verified afterwards, so list every concrete suspicion now, small and uncertain ones too, one finding for each distinct defect. Leave out style, praise, general hardening and older problems, unless a team rule asks for them. Use look-ups to reveal defects in how the change meets other code, not to prove what you have listed. Stop when you have no lead.`;

export const FINDING_SHAPE = `{"path","line":number,"quote":"1-3 consecutive lines copied exactly, without numbers or signs, from the changed code that causes it","title":"the defect in one line","explanation":"why it is wrong, in 1-2 sentences","impact":"its trigger and what goes wrong, in one sentence","suggestion":"the fix in one sentence","replacement":"code to replace exactly the quoted lines, if that is the whole fix"|null,"severity","category","rule":"name of the team rule or skill that it rests on"|null,"proof","corrects":null}`;

export const WALKTHROUGH_SHAPE = `"walkthrough":[{"purpose":"what these files do together, in one short sentence","paths":[],"attention":[{"path","line","why":"a decision here that is no defect but needs a person's judgment"}]}]`;

export const WALKTHROUGH_TASK =
  "walkthrough: in your first answer only, the files to review in a few groups, in the best order for a person to read them. At most two places in all get attention, and never in place of a finding.";

export const FOCUS_TASK = "Look hardest at that subject, and report every other defect as usual.";

export const CATEGORIES = `category: ${Category.options.join(", ")}.`;

export const SECOND_LOOK = `Look again for what you missed, in any looked-up code and in the parts of the change that you said nothing about. Report only further findings.`;

export const FOLLOW_UP = "Report only further findings.";

export const CONCLUDE = `You have listed no "findings" yet. Give that list now, empty if you found none.`;

export const CORRECT_THESE = `Give each of these again as a complete finding, with its id in "corrects". Copy the quote exactly from the code.`;

export const VERIFY_TASK = `# Task
Another reviewer collected these candidates generously. Each one that you keep becomes a comment. Settle each from the code, and look up whatever decides it: never drop one because you cannot see or have not checked. Run its trigger through the new code, looking for the guard or set-up that stops it, and then through the old code. Its verdict is:
- keep: there is a concrete trigger and a wrong outcome that a maintainer would mend, or it breaks a team rule. A failure path, a time-out, a race or an unusual but legal input is such a trigger, however seldom. That the author did it on purpose does not excuse a consequence which they did not weigh, such as breaking the users of something exported. A failing build or lint, a test that fails, leaks or can never fail, and documentation that now misstates what the code does or offers are wrong outcomes.
- false: the code shows otherwise, or no legal use reaches it.
- pre-existing: the same trigger ended as badly before, by whatever route. A common case of the very bug or feature that the change claims to handle is not this; a remote gap beside it is.
- intended: the change's description, documentation or tests show that its author wants this very outcome.
- trivial: true, but a maintainer would leave it. Nobody is harmed or misled; or the trigger is far-fetched, since it needs a user's own mistake, a contrived value or two unlikely things at once, and the harm is slight; or it is a preference, a typo or loose word that no reader would act on, hardening against nothing in particular, a negligible cost, or a wish for more or sharper tests or docs.
sameAs: the id of another candidate or known finding that one fix would also mend, or that is the same mistake in another place; else "none". Nearness is not sameness.
title, explanation: null, unless you keep a candidate whose words guess at something that you have settled, or get a detail wrong; then say it plainly.`;

export const STRICT_VERIFYING = "This team asks for a strict review: keep what is true but trivial, as info.";

export const VERIFY_SHAPE = `Answer: {"lookUps":[],"verdicts":[{"id","reason":"what the trigger does now and did before, in one sentence","verdict","severity","sameAs","title","explanation","proof"}]}. Rule on each candidate once, as soon as you can; hold back only those that wait for a look-up.`;
