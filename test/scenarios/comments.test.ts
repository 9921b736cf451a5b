// One test file for all of these, because loading the pipeline takes longer than running most of them.
import "./comments/decisions.ts";
import "./comments/enforcement.ts";
import "./comments/gate.ts";
import "./comments/identity.ts";
import "./comments/no-duplicates.ts";
import "./comments/no-false-all-clear.ts";
import "./comments/posting.ts";
import "./comments/reading-diffs.ts";
import "./comments/resolution.ts";
import "./comments/secrets.ts";
import "./comments/summary.ts";
import "./comments/untrusted-change.ts";
import "./comments/unread-code.ts";
import "./comments/upgrade.ts";
