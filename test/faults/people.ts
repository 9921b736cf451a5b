import { readMarker, writeMarker } from "@riffle/engine/lifecycle/marker";
import { budgetSlot } from "@riffle/runtime/records/budget";
import { updateRecord } from "@riffle/runtime/records/record";
import { carelessly } from "../support/careless.ts";
import { threadsOf } from "../support/posted.ts";
import { scriptedAnswer } from "../support/scripted-answers.ts";
import type { World } from "../support/world.ts";
import type { Action, History } from "./history.ts";
import {
  type Code,
  defectsIn,
  filesOf,
  reportOf,
  SECRET,
  SLOTS,
  START,
  slotOf,
  targetFiles,
} from "./project.ts";

/** What members did with the thread of one defect. */
interface Decision {
  deed: "resolve" | "unresolve" | "delete";
  /**
   * A forge keeps no trace of a deleted comment or of an undone resolution. So Riffle can know of those only if
   * it had finished a publish since the thread was posted or resolved. Until then either outcome is right.
   */
  knowable: boolean;
  /** A member resolved the thread, and has not reopened it. That stands when the thread is deleted. */
  waived?: boolean | undefined;
}

export type People = ReturnType<typeof openChange>;

/** Opens the change, and keeps the truth about it: the code of every head, and who decided what. */
export function openChange(world: World, history: History) {
  const repository = world.sim.createRepository({ files: targetFiles(0) });
  const faulty = [history.defect, history.rounds[0]!.action.pick];
  const opening: Code = { ...START, slots: SLOTS.map((n) => (faulty.includes(n) ? "faulty" : "untouched")) };
  const change = repository.open({
    files: filesOf(opening),
    title: `Use ${SECRET.value}`,
    description: SECRET.line,
  });
  const codeAt = new Map([[change.head, opening]]);
  const heads = [change.head];
  const targets = [repository.tip()];
  const decisions = new Map<number, Decision>();
  const dismissed = new Set<number>();
  const commands: string[] = [];
  /** Whether each thread was resolved when Riffle last finished a publish. */
  let published = new Map<string, boolean>();
  /** Other changes on a commit of this one: drafts, and changes stacked on its earlier work. */
  const twins: (typeof change)[] = [];
  let wording = 0;
  let dice = history.defect + history.rounds.length;
  const roll = (sides: number) => {
    dice = (dice * 48_271 + 11) % 2_147_483_647;
    return dice % sides;
  };
  if (history.careless)
    world.script = (prompt) => carelessly(prompt, scriptedAnswer(prompt, world.defects), roll);
  world.defects = SLOTS.map((slot) => reportOf(slot, wording));

  const code = () => codeAt.get(change.head)!;
  function push(changed: Partial<Code>, parent = change.head): void {
    const next = { ...code(), ...changed };
    const commit = repository.commit(filesOf(next), { parent, message: `Step ${heads.length}` });
    codeAt.set(commit, next);
    moveTo(commit);
  }
  function moveTo(commit: string): void {
    if (change.state !== "open") change.reopen();
    if (commit !== change.head) heads.push(commit);
    change.forcePush(commit);
  }
  const choose = <T>(items: T[], pick: number) => items[pick % items.length];

  function actOnCode({ deed, pick }: Action): void {
    const now = code();
    if (deed === "break") push({ slots: now.slots.with(pick, "faulty"), secondRemoved: false });
    if (deed === "fix") push({ slots: now.slots.with(choose(defectsIn(now), pick) ?? pick, "mended") });
    if (deed === "shift") push({ shift: (now.shift + 3 + pick) % 9 });
    if (deed === "drift" && history.drift === "code") push({ edits: now.edits + 1 });
    if (deed === "drift" && history.drift === "wording") {
      wording++;
      world.defects = SLOTS.map((slot) => reportOf(slot, wording));
      push({ shift: (now.shift + 1) % 9 });
    }
    if (deed === "rename")
      push({ renamed: pick % 2 ? [!now.renamed[0], now.renamed[1]] : [now.renamed[0], !now.renamed[1]] });
    if (deed === "remove") push({ secondRemoved: !now.secondRemoved });
    if (deed === "rewrite-policy") push({ ungated: !now.ungated });
    if (deed === "revert") push({ ...codeAt.get(heads.at(-2) ?? change.head), upstream: now.upstream });
    if (deed === "force-push") moveTo(choose(heads, pick)!);
    if (deed === "rebase") {
      targets.push(repository.push(targetFiles(heads.length)));
      push({ upstream: heads.length }, targets.at(-1));
    }
  }

  /** Its target already has every defect, so its own review finds nothing. */
  function shareCommit({ pick }: Action): void {
    if (pick % 2 === 0) return void twins.push(repository.open({ head: change.head, draft: true }));
    const target = `stack-${twins.length}`;
    repository.setBranch(target, change.head);
    push({ ungated: !code().ungated });
    twins.push(repository.open({ head: change.head, target }));
  }

  function thank({ pick }: Action): void {
    const thread = choose(
      threadsOf(change).filter(({ resolved }) => resolved),
      pick,
    );
    if (thread) change.reply(thread, "Thanks!");
  }

  function actOnThread({ deed, pick }: Action): void {
    const wanted = threadsOf(change).filter(
      ({ resolved }) => !deed.includes("resolve") || resolved === (deed === "unresolve"),
    );
    const thread = choose(wanted, pick);
    const slot = slotOf(thread?.text);
    // A copy that a late write left is about to be removed, and nobody works on it.
    if (!thread || threadsOf(change).filter(({ text }) => slotOf(text) === slot).length > 1) return;
    if (deed === "resolve") {
      change.resolve(thread);
      decisions.set(slot, { deed, knowable: true, waived: true });
    } else if (deed === "unresolve") {
      change.unresolve(thread);
      const isRiffles = thread.resolvedBy !== "outsider" && !thread.resolvedByPush;
      decisions.set(slot, { deed, knowable: isRiffles && published.get(thread.id) === true });
      published.set(thread.id, false);
    } else if (deed === "delete") {
      for (const comment of thread.comments.toReversed()) change.deleteComment(comment);
      for (const { id } of thread.comments)
        if (commands.includes(id)) commands.splice(commands.indexOf(id), 1);
      decisions.set(slot, { deed, knowable: published.has(thread.id), waived: decisions.get(slot)?.waived });
    } else if (deed === "dismiss") {
      commands.push(change.reply(thread, "/riffle dismiss It is meant.").id);
      dismissed.add(slot);
    } else if (deed === "outsider-resolves") {
      change.resolve(thread, { by: "outsider" });
    } else {
      const marker = readMarker("thread", thread.comments[0] as never)!;
      change.reply(thread, writeMarker("thread", { ...marker, state: "dismissed" }), { by: "outsider" });
      change.reply(thread, "/riffle dismiss", { by: "outsider" });
    }
  }

  return {
    change,
    heads,
    twins,
    targets,
    decisions,
    dismissed,
    /** The members' commands that still stand, by comment id. */
    commands,
    defectsAt: (commit: string) => defectsIn(codeAt.get(commit)!),
    /** The defects that need not fail the gate. Deletion alone excuses none: the author may have done it. */
    excused: () => SLOTS.filter((slot) => dismissed.has(slot) || decisions.get(slot)?.waived),
    notePublished(seen: Map<string, boolean>): void {
      published = seen;
    },
    async act(action: Action): Promise<void> {
      const { deed } = action;
      if (/resolve|dismiss|delete|outsider/.test(deed)) actOnThread(action);
      else if (deed === "thank") thank(action);
      else if (deed === "share-commit") shareCommit(action);
      else if (deed === "ask-for-review") commands.push(change.comment("/riffle review").id);
      else if (deed === "close-or-reopen") change[change.state === "open" ? "close" : "reopen"]();
      else if (deed === "lose-cache") await world.store.erase("cache/");
      else if (deed === "spend-budget")
        await updateRecord(world.store, budgetSlot(world.clock.now()), (day) => ({ ...day, spent: 1e12 }));
      else actOnCode(action);
    },
  };
}
