import type { Diagnosis } from "@riffle/platforms/admin/diagnosis";
import { printable } from "../output/printable.ts";

export function commandFor(words: string, stage: string | undefined): string {
  return `riffle ${words}${stage ? ` --stage ${stage}` : ""}`;
}

export function restartAdvice(stage: string | undefined): string {
  return stage ? `Run npx sst deploy --stage ${stage}.` : "Start or restart riffle serve.";
}

export function printDiagnoses(diagnoses: readonly Diagnosis[]): void {
  for (const { state, subject, detail, fix } of diagnoses) {
    console.log(printable(`${state.padEnd(5)} ${subject}: ${detail}`));
    if (fix) console.log(printable(`      Fix: ${fix}`));
  }
}
