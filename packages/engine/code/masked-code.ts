import type { Place } from "../artifact/finding.ts";
import { type Attachments, noAttachments } from "../attachments/attach.ts";
import { edits } from "../change/anchor.ts";
import type { Change, ChangedFile } from "../change/change.ts";
import type { Snapshot } from "../context/index/snapshot.ts";
import type { Repository } from "../ports/repository.ts";
import { MaskedPaths } from "../redaction/paths.ts";
import type { Redactor } from "../redaction/redactor.ts";
import { decodeText, splitLines } from "../text/lines.ts";

const MAX_EVIDENCE = 2000;

/**
 * The reviewed code as models and readers may see it. Files are masked whole, before anything is cut from
 * them, because part of a secret that spans lines would not be recognized.
 */
export class MaskedCode {
  readonly change: Change;
  readonly snapshot: Snapshot;
  readonly repository: Repository;
  readonly redactor: Redactor;
  readonly paths: MaskedPaths;
  readonly attachments: Attachments;
  readonly #changed: Map<string, ChangedFile>;
  readonly #unchanged = new Map<string, string[]>();
  readonly #masked = new WeakMap<readonly string[], string[]>();

  constructor(
    change: Change,
    snapshot: Snapshot,
    repository: Repository,
    redactor: Redactor,
    attachments = noAttachments(),
  ) {
    this.attachments = attachments;
    this.change = change;
    this.snapshot = snapshot;
    this.repository = repository;
    this.redactor = redactor;
    this.paths = new MaskedPaths(change.files, redactor.mask);
    this.#changed = new Map(change.files.map((file) => [file.path, file]));
  }

  /** For text that may name the change's files. */
  readonly mask = (text: string): string => this.redactor.mask(this.paths.maskIn(text));

  file(path: string): ChangedFile | undefined {
    return this.#changed.get(path);
  }

  /** Makes files outside the change available. */
  async load(paths: readonly string[]): Promise<void> {
    const missing = [...new Set(paths)].filter(
      (path) => !this.#changed.has(path) && !this.#unchanged.has(path),
    );
    if (missing.length === 0) return;
    for (const [path, text] of await this.snapshot.read(missing)) this.#unchanged.set(path, splitLines(text));
  }

  /** Files as another commit has them, unmasked. Only for comparing versions. */
  async versionsAt(commit: string, paths: readonly string[]): Promise<Map<string, readonly string[]>> {
    if (commit === this.change.head) return new Map(paths.map((path) => [path, this.unmaskedLines(path)]));
    const files = await this.repository.read(commit, [...new Set(paths)]);
    return new Map([...files].map(([path, bytes]) => [path, splitLines(decodeText(bytes))]));
  }

  /** Only for comparing versions of a file. It must not be shown. */
  unmaskedLines(path: string, side: Place["side"] = "new"): readonly string[] {
    const file = this.#changed.get(path);
    return (side === "old" ? file?.oldLines : (file?.newLines ?? this.#unchanged.get(path))) ?? [];
  }

  lines(path: string, side: Place["side"] = "new"): readonly string[] {
    const raw = this.unmaskedLines(path, side);
    const masked = this.#masked.get(raw) ?? this.#mask(path, raw);
    this.#masked.set(raw, masked);
    return masked;
  }

  isDenied(path: string): boolean {
    return this.redactor.isDenied(path) || this.redactor.isDenied(this.#changed.get(path)?.oldPath ?? path);
  }

  /** Whether the change wrote any of these lines. */
  adds(place: Place): boolean {
    return place.side === "new" && edits(this.file(place.path)?.hunks ?? [], place);
  }

  evidence({ path, side, line, endLine }: Place, lines = this.lines(path, side)): string {
    return lines
      .slice(line - 1, endLine)
      .join("\n")
      .slice(0, MAX_EVIDENCE);
  }

  /** The same of another commit's new side. */
  async evidenceAt(commit: string, place: Place): Promise<string> {
    if (place.side === "old" || commit === this.change.head) return this.evidence(place);
    const raw = (await this.versionsAt(commit, [place.path])).get(place.path) ?? [];
    return this.evidence(place, this.#mask(place.path, raw));
  }

  #mask(path: string, raw: readonly string[]): string[] {
    if (this.isDenied(path)) return raw.map(() => "<REDACTED:deniedFile>");
    return raw.length > 0 ? this.redactor.mask(raw.join("\n"), path).split("\n") : [];
  }
}
