import { type Field, guessed, inside, known } from "./field.js";
import { isAmong } from "./options.js";

const RUNS = "-exec -execdir -ok -okdir";
const NARROWS = "-empty -mtime -mmin -atime -amin -ctime -cmin -newer -size -regex -iregex -xtype -lname -inum";

export interface FindCommand {
  readonly starts: readonly Field[];
  /** A start itself where nothing narrows the search, and otherwise a glob below it. */
  readonly found: readonly Field[];
  readonly commands: readonly (readonly Field[])[];
  readonly writes: readonly Field[];
}

/** Reads the arguments of `find`. */
export function readSearch(args: readonly Field[]): FindCommand {
  let index = 0;
  const text = (offset = 0): string => args[index + offset]?.text ?? "";
  while (/^-(?:[HLPEXdsx-]|O\d)$/.test(text())) index++;
  const starts: Field[] = [];
  while (index < args.length && !/^[-(!]/.test(text())) starts.push(args[index++] as Field);
  if (starts.length === 0) starts.push(known("."));

  const commands: Field[][] = [];
  const reports: Field[] = [];
  const patterns: Field[] = [];
  let [narrowed, acted, deletes, everything] = [false, false, false, false];
  for (; index < args.length; index++) {
    const negated = isAmong(text(-1), "! -not");
    const value = args[index + 1];
    if (isAmong(text(), RUNS) || text() === "-delete") {
      // A test after the action does not hold it back.
      everything ||= !narrowed;
      acted = true;
      deletes ||= text() === "-delete";
      if (text() === "-delete") continue;
      const start = ++index;
      while (index < args.length && text() !== ";" && !(text() === "+" && text(-1) === "{}")) index++;
      commands.push(args.slice(start, index));
    } else if (isAmong(text(), "-o -or")) narrowed = false;
    else if (isAmong(text(), "-fprint -fprint0 -fprintf -fls") && value) reports.push(value);
    else if (isAmong(text(), "-name -iname -path -ipath") && value && !negated && text(2) !== "-prune") {
      if (/^[*?./]*$/.test(value.text)) continue;
      patterns.push({ ...value, text: `**/${value.text}`, glob: true });
      narrowed = true;
    } else if (!negated && (isAmong(text(), NARROWS) || (text() === "-type" && text(1) === "l"))) narrowed = true;
  }
  everything ||= !acted && !narrowed;
  const below =
    patterns.length > 0 && patterns.length * starts.length < 4096 ? patterns : [{ ...known("**"), glob: true }];
  const found = everything ? starts : starts.flatMap((start) => below.map((pattern) => inside(start, pattern)));
  return { starts, found: found.map(guessed), commands, writes: deletes ? [...found, ...reports] : reports };
}
