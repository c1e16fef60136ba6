import type { FeederRecord, PathRecord, UrlRecord } from "../records.js";
import { parseUrl } from "../url.js";
import type { RedirectTarget, ShellFrame } from "./analysis.js";
import { baseName, type Field, flatMap, isKnown, sourcesOf } from "./field.js";
import { locate } from "./locate.js";
import { type Named, NOTHING } from "./operands.js";
import { isDownloaded, storedIn } from "./stored.js";
import { usageOf } from "./usage.js";

function quote(text: string): string {
  return /^[^\s'"\\;&|<>()`]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** An address with user info does not count as known, but its host is listed. */
function readAddress(text: string): (UrlRecord | null)[] {
  const bare = text.replace(/^([a-z]+:\/\/)?[^/?#]*@/i, "$1");
  return bare === text ? [parseUrl(text)] : [null, parseUrl(bare)];
}

function addressesIn(words: readonly Field[], { urls }: Named): (UrlRecord | null)[] {
  const withScheme = words.filter(({ text }, index) => index > 0 && text.includes("://"));
  if (withScheme.length + urls.length === 0) return [];
  const addresses = withScheme.flatMap(({ text }) => /^(?:[\w-]+=)?([a-z][a-z\d+.-]*:\/\/.*)/is.exec(text)?.[1] ?? []);
  const bare = urls.filter((field) => field.certainty !== "unknown").map((field) => field.text);
  return flatMap([...new Set([...addresses, ...bare])], readAddress);
}

function locateAll(
  fields: readonly Field[],
  targets: readonly RedirectTarget[],
  { state, analysis }: ShellFrame,
): (PathRecord | null)[] {
  const paths = flatMap(fields, (field) => locate(field, state, analysis));
  for (const target of targets) for (const path of locate(target.file, target.state, analysis)) paths.push(path);
  return paths;
}

function distinct(paths: readonly (PathRecord | null)[]): PathRecord[] {
  const found = paths.filter((path) => path !== null);
  return found.length < 2 ? found : [...new Map(found.map((path) => [path.text, path])).values()];
}

/** Lists one command. With no `words` it is a bare assignment or redirect, and has no name. */
export function addRecord(
  words: readonly Field[],
  frame: ShellFrame,
  named: Named = NOTHING,
  calls: readonly string[] = [],
): FeederRecord {
  const { analysis, state } = frame;
  const written = frame.targets.filter((target) => target.written);
  const [paths, writes] = [locateAll(named.paths, frame.targets, frame), locateAll(named.writes, written, frame)];
  if (analysis.cwd === null || analysis.missesHome) {
    if (paths.includes(null)) analysis.unplaced.add("paths");
    if (writes.includes(null)) analysis.unplaced.add("writes");
  }
  const urls = addressesIn(words, named);
  // Where the host names no working folder, `git status` is not made unknown by its `status`.
  const isLost = analysis.cwd !== null && state.folders.includes(null) && paths.includes(null);
  const fields = words.concat(
    frame.env,
    frame.targets.map((target) => target.file),
  );
  // What `xargs` appends has no written form.
  const texts = words.filter((word) => word.text !== "" || word.certainty !== "unknown").map((word) => word.text);

  const name = baseName(texts[0] ?? "");
  const usage = usageOf(name.toLowerCase(), words.slice(1), frame);

  const command: FeederRecord = {
    name,
    args: texts.slice(1),
    text: texts.map(quote).join(" "),
    subcommand: usage.subcommand,
    options: usage.options,
    operands: usage.operands,
    words: usage.words,
    remote: usage.remote,
    input: frame.input?.content?.map(({ text }) => text).join("\n") ?? "",
    calls,
    env: frame.env.map((field) => field.text),
    paths: distinct(paths),
    writes: distinct(writes),
    urls: urls.filter((url) => url !== null),
    redirected: frame.targets.length > 0,
    dynamic: !fields.every(isKnown) || isLost || writes.includes(null) || urls.includes(null),
  };
  for (const target of frame.targets) analysis.listedTargets.add(target);
  const downloads = storedIn(paths, analysis).filter(isDownloaded);
  analysis.add(command, sourcesOf([...(frame.input ? [frame.input] : []), ...fields, ...downloads]));
  return command;
}
