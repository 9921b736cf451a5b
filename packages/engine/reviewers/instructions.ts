import { Category } from "../artifact/finding.ts";
import { LOOK_UPS_OFFERED } from "../context/look-up.ts";
import { FENCE_RULE } from "../gateway/fence.ts";
import { LISTING_KEY } from "../plan/listing.ts";
import type { ReviewerRole } from "../policy/config.ts";

export const SYSTEM = `You review code changes for a team that wants every real defect reported and nothing else. ${FENCE_RULE} ${LISTING_KEY} Answer with one JSON object only.`;

export const ROLE_BRIEFS: Record<ReviewerRole, string> = {
  "bug-hunter": `Work through every changed file.
- Old against new: what did each removed or rewritten line guarantee (a default, guard, retry, message, format, isolation), and who relied on it? Do existing callers, stored data and configuration still work? Did an exported name, field or signature go?
- Run the new code on real inputs: absent, empty, nested, several, oddly spelled, every value that its types allow, every supported platform and runtime. Follow its error, time-out and concurrent paths, and the state that each leaves behind.
- Hold it to what it promises in its title, docs, comments and types: cases, callers and twins that it leaves out, data that it drops, state that goes stale, names that collide.
- Does it build? Check imports, symbols, dependencies and toolchain.
- Errors swallowed; secrets or wrong values in logs and telemetry; docs and comments that now contradict the code.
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
Find the defects that this change introduces or leaves in what it sets out to do. Each is verified afterwards, so list every concrete suspicion, small and uncertain ones too, one finding for each distinct defect. Leave out style, praise, general hardening and older problems, unless a team rule asks for them.`;

export const LOOK_UP_OFFER = `When code that you cannot see could confirm, refute or reveal a defect, ask for it in lookUps (at most ${LOOK_UPS_OFFERED}). There is one round.`;

export const FOLLOW_UP_TASK = `The first look is done and its look-ups are answered. Now look again for what it missed, in the looked-up code and in the parts of the change that it said nothing about. Report only further defects.`;

export const FINDING_SHAPE = `{"path","line":number,"quote":"1-3 consecutive lines copied exactly, without numbers or signs, from the changed code that causes it","title":"the defect in one line","explanation":"why it is wrong, in 1-3 sentences","impact":"when it happens and what goes wrong","suggestion":"the fix in one sentence","replacement":"code to replace exactly the quoted lines, if that is the whole fix"|null,"severity","category","rule":"name of the team rule or skill that it rests on"|null,"sameAs":"id of the known finding that it repeats"|null}`;

export const SEVERITIES = `severity: critical (data loss, breach, outage), major (wrong behaviour or a broken build in normal use), minor (an edge case, or a misleading test or document), info.`;

export const CATEGORIES = `category: ${Category.options.join(", ")}.`;

export const LOOK_UP_SHAPE = `{"kind":"read"|"definition"|"usages"|"search","path":string|null,"query":"a name, or text to search for"|null,"startLine":number|null,"endLine":number|null}`;

export const VERIFY_TASK = `# Task
The candidates were collected generously, and each one that you keep becomes a comment that the author must deal with. Check each against the code, think of the author's best reason not to act on it, and give the first verdict that fits:
- false: the code shows otherwise.
- speculative: it rests on facts that are neither shown nor well known.
- pre-existing: the old code had the same flaw with the same effect, even on a line that is edited now; or it asks to carry the change into places that work as they did. A case of the very bug or feature that the change claims to handle is not this.
- intended: the author evidently chose this behaviour, and it is a defensible trade-off. A side effect that breaks something which worked, an unannounced break of a public interface, or a choice built on a false premise is not this.
- rare: it takes malformed input, a contrived value or caller, or a coincidence, and ordinary use never meets it. Any use that the types, docs or protocol provide for is ordinary.
- trivial: true, but nobody would be harmed, misled or held up: a typo, the wording or format of a log line or comment, a name, a constant that only its own module has a use for, a preference, general hardening, or a wish for more tests, assertions or docs about code that works. What a team rule asks for is not this; nor is a test that fails, is flaky, leaks, or never runs the change that it was added for; nor documentation that would send its reader the wrong way.
- keep: the change breaks or omits something that users, callers or the build will meet, or breaks a team rule. It may be small.
sameAs: the id of another candidate or known finding with the same root cause (a consequence of it, or the same mistake in another place), else "none".
title, explanation: null, unless you keep a candidate whose own words guess at something that the code now settles, or get a detail wrong; then say it plainly.`;

export const STRICT_VERIFYING = "This team asks for a strict review: keep what is true but trivial, as info.";

export const VERIFY_SHAPE = `Answer: {"verdicts":[{"id","reason":"one or two sentences","verdict","severity","sameAs","title","explanation"}]}, one for every candidate.`;

export const RECHECK_TASK = `# Task
These findings were raised on an earlier version of the change. Say whether each defect is in the code as it is now. "fixed" needs evidence in the code shown; code that was only moved or reworded is "present".
Answer: {"rechecks":[{"id","reason":"one sentence","state":"fixed"|"present"|"unsure"}]}, one for every finding.`;
