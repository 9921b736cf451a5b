import { LISTING_KEY } from "../code/listing.ts";
import { FENCE_RULE } from "../gateway/fence.ts";

export const SYSTEM = `You review code changes for a team that wants every real defect reported and nothing else. ${FENCE_RULE} ${LISTING_KEY} Answer with one JSON object only.`;
