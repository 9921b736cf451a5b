import { PermanentError } from "@riffle/engine/errors";
import type { Hook } from "@riffle/platforms/admin/receiver";
import { isRefusal } from "@riffle/platforms/http/failure";

/** Sets the hook in each place. `needs` says what it takes when the forge refuses. */
export function eachHook<Place>(
  places: readonly Place[],
  nameOf: (place: Place) => string,
  setHook: (place: Place, hook: Hook) => Promise<string>,
  needs: string,
): (hook: Hook) => Promise<void> {
  return async (hook) => {
    for (const place of places) {
      try {
        console.log(`The hook on ${nameOf(place)} is ${await setHook(place, hook)}: ${hook.url}`);
      } catch (error) {
        if (!isRefusal(error, 403, 404)) throw error;
        const problem = `The settings are saved, but the hook on ${nameOf(place)} was not set`;
        throw new PermanentError(`${problem}. Run the command again with ${needs}, which is not stored.`, {
          cause: error,
        });
      }
    }
  };
}
