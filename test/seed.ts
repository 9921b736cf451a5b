// A property test fails for a change in the code, never by chance. `TEST_SEED=n npm test` tries other inputs.
import fc from "fast-check";

fc.configureGlobal({ seed: Number(process.env.TEST_SEED ?? 1) });
