import { afterAll, beforeEach, describe, onTestFailed } from "vitest";
import { startWorld, type World, type WorldOptions } from "./world.ts";

/** Declares the tests once for each forge. Each test starts from an empty world. */
export function onBothForges(name: string, options: WorldOptions, declare: (world: World) => void): void {
  describe.each(["github", "gitlab"] as const)(`${name} on %s`, async (forge) => {
    const world = await startWorld(forge, options);
    beforeEach(() => {
      world.reset();
      onTestFailed(() => console.error(world.log.lines.filter(({ level }) => level !== "info").slice(0, 3)));
    });
    afterAll(() => world.close());
    declare(world);
  });
}
