import type { ShellFrame } from "./analysis.js";
import { baseName, type Field, flatMap, inside, isKnown, known, unknown } from "./field.js";
import { readSearch } from "./find.js";
import { locate } from "./locate.js";
import { type CommandArguments, hasOption, isAmong, optionValues, readArguments, sliceField } from "./options.js";
import { programNamed, valuedOptionsOf } from "./programs.js";

/** What a command's arguments name. */
export interface Named {
  readonly paths: readonly Field[];
  readonly writes: readonly Field[];
  /** Addresses that need no scheme to be one. */
  readonly urls: readonly Field[];
}

export const NOTHING: Named = { paths: [], writes: [], urls: [] };

/** The file in `@file`, `name=@file` or `if=file`. */
function embeddedPath(field: Field, { analysis }: ShellFrame): Field {
  const start = /^(?:[\w[\]-]*=?@|[\w-]+=<|[io]f=)/.exec(field.text)?.[0].length ?? 0;
  const isAddress = start > 1 && /^[\w-]+@[^/~.]/.test(field.text);
  if (start === 0 || isAddress) return field;
  const path = sliceField(field, start);
  return analysis.home && path.text.startsWith("~/") ? { ...path, text: analysis.home + path.text.slice(1) } : path;
}

function isSurelyFolder(field: Field, { state, analysis }: ShellFrame): boolean {
  if (/(?:^|\/)\.{0,2}$/.test(field.text)) return true;
  const isAbove = (folder: string): boolean =>
    [analysis.cwd, analysis.home].some((path) => `${path}/`.startsWith(folder));
  return locate(field, state, analysis).every((path) => path !== null && isAbove(path.folder));
}

/** A destination may be the new file or the folder that it goes into. Unless that is plain, both are listed. */
function transferWrites(name: string, given: CommandArguments, frame: ShellFrame): Field[] {
  const [folder] = name === "rsync" || name === "scp" ? [] : optionValues(given, "-t --target-directory");
  const sources = folder ? given.operands : given.operands.slice(0, -1);
  const destination = folder ?? given.operands.at(-1);
  if (!destination) return [];
  const removed = name === "mv" || hasOption(given, "--remove-source-files") ? sources : [];
  if (/^[^/]+:/.test(destination.text) && isAmong(name, "rsync scp")) return [...removed];
  const prunes = given.options.some((option) => /^--del(?!ay)/.test(option.name));
  const arrivals = sources.map((source) => {
    const spills = name === "rsync" && source.text.endsWith("/");
    return spills ? destination : inside(destination, { ...source, text: baseName(source.text) });
  });
  const isFolder = folder !== undefined || sources.length > 1 || isSurelyFolder(destination, frame);
  return [...removed, ...(isFolder && !prunes ? [] : [destination]), ...arrivals];
}

function savedName(url: Field): Field {
  const text = baseName(url.text.split(/[?#]/, 1)[0] ?? "");
  return /[$`)]/.test(text) ? unknown(text) : { ...known(text), certainty: isKnown(url) ? "known" : "guessed" };
}

function downloadWrites(
  name: string,
  given: CommandArguments,
  urls: readonly Field[],
  outputs: readonly Field[],
): Field[] {
  const [folder] = optionValues(given, name === "curl" ? "--output-dir" : "-P --directory-prefix");
  const keepsName =
    name === "curl"
      ? hasOption(given, "-O --remote-name --remote-name-all")
      : !hasOption(given, "-O --output-document --spider");
  const saved = keepsName ? urls.map(savedName) : [];
  const placed = (files: readonly Field[]): Field[] => files.map((file) => (folder ? inside(folder, file) : file));
  return name === "curl" ? placed([...outputs, ...saved]) : [...outputs, ...placed(saved)];
}

function tarWrites(given: CommandArguments): Field[] {
  if (hasOption(given, "-x --extract")) return optionValues(given, "-C --directory");
  const archive = hasOption(given, "-c -r -u --create --append") ? optionValues(given, "-f --file") : [];
  return [...archive, ...(hasOption(given, "--remove-files") ? given.operands : [])];
}

export function namedBy(name: string, written: readonly Field[], frame: ShellFrame): Named {
  if (name === "find") {
    const { starts, writes } = readSearch(written);
    return { paths: starts, writes, urls: [] };
  }
  if (name === "git" && written[0]?.text === "grep") return namedBy("grep", written.slice(1), frame);
  const program = programNamed(name) ?? {};
  const [first] = written;
  const isOldTar = name === "tar" && first !== undefined && /^[a-zA-Z]+$/.test(first.text);
  const args = isOldTar ? [known(`-${first.text.replace(/f(.*)/, "$1f")}`), ...written.slice(1)] : written;
  const given = readArguments(args, valuedOptionsOf(name));
  const hasLead = program.leadUnless !== undefined && !hasOption(given, program.leadUnless);
  const operands = given.operands.slice(hasLead ? 1 : 0).filter((field) => field.text !== "-");
  const values = flatMap(given.options, ({ name, value }) => (value && !isAmong(name, program.texts) ? [value] : []));
  const role = program.when === undefined || hasOption(given, program.when) ? program.operands : undefined;
  if (role === "text") return NOTHING;

  const urls = role === "urls" ? [...operands, ...optionValues(given, "--url")] : [];
  let writes = optionValues(given, program.outputs).filter((field) => field.text !== "-");
  if (role === "urls") writes = downloadWrites(name, given, urls, writes);
  else if (role === "written") writes = writes.concat(operands);
  else if (role === "archived") writes = operands.slice(0, hasOption(given, "-m --move") ? undefined : 1);
  else if (role === "copied" || role === "moved") writes = transferWrites(name, given, frame);
  else if (name === "tar") writes = tarWrites(given);
  else if (isAmong(name, "dd dcfldd")) {
    writes = operands.filter((field) => field.text.startsWith("of=")).map((field) => embeddedPath(field, frame));
  }
  const paths = [...(role === "urls" ? [] : operands), ...values]
    .filter((field) => field.text !== "-" && (role === "written" || !/^[a-z][a-z\d+.-]*:\/\//i.test(field.text)))
    .map((field) => (role === "written" ? field : embeddedPath(field, frame)));
  return { paths, writes, urls };
}
