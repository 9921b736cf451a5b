/**
 * The review function's memory is a setting. Lambda's share of a processor grows with the memory, and ingest must answer fast from a
 * cold start. The other two mostly wait for a forge.
 */
export const MEMORY_MB = { ingest: 1024, publish: 512, sweep: 256 };
