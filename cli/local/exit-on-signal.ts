import { constants } from "node:os";

// A signal's default action skips the `exit` listener that removes git's temporary folder.
for (const name of ["SIGINT", "SIGTERM"] as const) {
  process.once(name, () => process.exit(128 + constants.signals[name]));
}
