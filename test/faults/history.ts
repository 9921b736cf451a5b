// What can happen to one change, as plain data that fast-check makes and shrinks.
import fc from "fast-check";
import { SLOTS } from "./project.ts";

const oneOf = <const T>(...values: T[]) => fc.constantFrom(...values);
const weighted = <T>(...choices: [number, fc.Arbitrary<T>][]) =>
  fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const record = <T>(model: { [Key in keyof T]: fc.Arbitrary<T[Key]> }) =>
  fc.record(model, { noNullPrototype: true });

const deed = weighted(
  [6, oneOf("break", "fix")],
  [6, oneOf("shift", "drift", "rename", "remove", "rebase", "revert", "force-push", "rewrite-policy")],
  [6, oneOf("resolve", "unresolve", "dismiss", "delete", "ask-for-review")],
  [2, oneOf("outsider-resolves", "outsider-forges")],
  [3, oneOf("thank", "share-commit")],
  [2, oneOf("close-or-reopen", "lose-cache", "spend-budget", "nothing")],
);
/** `pick` chooses among whatever the deed can apply to. */
const action = record({ deed, pick: fc.nat(SLOTS.length - 1) });

const times = weighted([5, oneOf(1)], [2, oneOf(3)], [1, oneOf(20)]);
const forgeStatus = oneOf(500, 502, "hang-up");

/** Strikes `times` times, from the round's call number `at` of the kind `on`. */
const trouble = weighted<Trouble>(
  [3, record({ on: oneOf("write"), at: fc.nat(24), times: oneOf(1), what: oneOf("kill") })],
  [2, record({ on: oneOf("forge-write"), at: fc.nat(5), times, what: oneOf("kill", "kill-after") })],
  [2, record({ on: oneOf("forge-read"), at: fc.nat(24), times, what: oneOf("throttle", 503, "hang-up") })],
  [
    2,
    record({
      on: oneOf("forge-write"),
      at: fc.nat(5),
      times,
      what: fc.oneof(oneOf("throttle"), forgeStatus),
    }),
  ],
  [4, record({ on: oneOf("forge-write"), at: fc.nat(5), times, what: oneOf("applied", "slow", "late") })],
  [2, record({ on: oneOf("record"), at: fc.nat(10), times, what: oneOf(409, 412, "applied", 503) })],
  [1, record({ on: oneOf("send"), at: fc.nat(2), times, what: oneOf(503, "applied") })],
  [
    3,
    record({
      on: oneOf("model"),
      at: fc.nat(2),
      times,
      what: oneOf("throttle", "refuse", "rubbish", "cut-off", "silence"),
    }),
  ],
  [5, record({ on: oneOf("model", "forge-write", "record"), at: fc.nat(4), times: oneOf(1), what: action })],
);

const round = record({
  action,
  webhooks: weighted(
    [4, oneOf("in order")],
    [4, oneOf("twice", "reversed", "held back", "lost", "all again")],
  ),
  troubles: fc.array(trouble, { maxLength: 2 }),
  /** The queue that is served first, and how many jobs run before the next round. */
  first: oneOf("review", "publish"),
  jobs: weighted([2, oneOf(12)], [1, fc.nat(3)]),
  /** Then this much time passes, with a sweep if there is any. */
  minutes: weighted([3, oneOf(0)], [2, oneOf(5, 20, 60)]),
});

export const history = record({
  forge: oneOf("github", "gitlab"),
  /** What `drift` changes: how the model puts a finding, or the faulty line itself. */
  drift: oneOf("wording", "code"),
  lag: weighted([3, oneOf(0)], [1, oneOf(2)]),
  /** The cache is gone before every job. */
  forgetful: weighted([5, oneOf(false)], [1, oneOf(true)]),
  /** The model drops fields, dresses its quotes and is silent about what is the same, until it is asked again. */
  careless: fc.boolean(),
  resolveOnPush: fc.boolean(),
  hideAppResolver: fc.boolean(),
  /** The first round opens the change, with the defect of its `pick` and this one. */
  defect: fc.nat(SLOTS.length - 1),
  rounds: fc.array(round, { minLength: 1, maxLength: 7, size: "max" }),
});

type ValueOf<A> = A extends fc.Arbitrary<infer T> ? T : never;
export type History = ValueOf<typeof history>;
export type Round = ValueOf<typeof round>;
export type Action = ValueOf<typeof action>;

export type Call = "forge-read" | "forge-write" | "record" | "put" | "send" | "model";

export interface Trouble {
  /** `write` counts every write: to the forge, the store or a queue. */
  on: Call | "write";
  at: number;
  times: number;
  /**
   * `applied`: the call takes effect and fails. `slow` and `late`: it fails, and takes effect during the job's
   * next wait, or after the job. An action happens in the middle of the job, and other jobs then run beside it.
   */
  what: string | number | Action;
}
