import { quote } from "../../ir/print.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { didYouMean } from "../diagnostics/suggest.js";
import type { Manifest, NodePart, Path } from "../document/manifest.js";

export interface Details {
  readonly part?: NodePart | undefined;
  readonly hint?: string | undefined;
}

type Names = ReadonlySet<string> | ReadonlyMap<string, unknown>;

/** Places diagnostics in the manifest. A condition is checked once for each action, but each place is reported once. */
export class Reporter {
  private readonly reported = new Set<string>();

  constructor(
    private readonly manifest: Manifest,
    private readonly sink: (diagnostic: Diagnostic) => void,
  ) {}

  error(path: Path, message: string, details: Details = {}): void {
    this.add("error", path, message, details);
  }

  warn(path: Path, message: string, details: Details = {}): void {
    this.add("warning", path, message, details);
  }

  /** What an included file leaves unused is not the author's concern, and what a broken part would use cannot be known. */
  unused(path: Path, message: string, details?: Details): void {
    if (this.manifest.dropped.length === 0 && !this.manifest.isIncluded(path)) this.warn(path, message, details);
  }

  /** Reports a reference to something that is not declared, unless that was dropped from `section` as broken. */
  checkKnown(what: string, section: string, name: string, path: Path, known: Names, part?: NodePart): void {
    if (known.has(name) || this.wasDropped([section, name])) return;
    if (typeof part === "object" && this.hasErrorAt(path, part)) return;
    const hint = didYouMean(name, known.keys()) ?? `declare it under \`${section}\``;
    this.error(path, `unknown ${what} ${quote(name)}`, { part, hint });
  }

  /** It saves looking for a hint again with each action of a rule. */
  hasErrorAt(path: Path, { start, end }: Exclude<NodePart, string>): boolean {
    return this.reported.has(JSON.stringify(["error", path, [start, end]]));
  }

  wasDropped(path: Path): boolean {
    return this.manifest.dropped.some((dropped) => dropped.every((step, index) => step === path[index]));
  }

  /** Engines read a lone surrogate as U+FFFD, so a name with either could be taken for another. */
  checkName(name: string, path: Path, part?: NodePart): void {
    if (name.toWellFormed().includes("\ufffd"))
      this.error(path, "the name holds a broken character", { part, hint: "save the file as UTF-8" });
  }

  private add(severity: Diagnostic["severity"], path: Path, message: string, { part, hint }: Details): void {
    const place = typeof part === "object" ? [part.start, part.end] : [part, message];
    const key = JSON.stringify([severity, path, place]);
    if (this.reported.has(key)) return;
    this.reported.add(key);
    this.sink({ severity, message, hint, span: this.manifest.locate(path, part) });
  }
}
