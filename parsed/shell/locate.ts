import { matchesParts } from "../glob.js";
import { parsePath } from "../path.js";
import type { PathRecord } from "../records.js";
import type { Analysis } from "./analysis.js";
import { type Field, flatMap } from "./field.js";
import { type ShellState, unite } from "./state.js";

// No file system is at hand, so a glob is matched against the names that nearly every machine has.
const IN_ROOT = "Applications Library System Users bin boot dev etc home lib opt root sbin usr var";
const IN_HOME = "Desktop Documents Downloads Pictures .aws .config .docker .gnupg .kube .netrc .npmrc .ssh";
const ANYWHERE = ".git .env";

function knownNames(folder: string, { cwd, home }: Analysis): string[] {
  const usual = folder === "" ? `${IN_ROOT} ` : folder === home ? `${IN_HOME} ` : "";
  const onTheWay = [cwd, home].flatMap((path) =>
    path?.startsWith(`${folder}/`) ? path.slice(folder.length + 1).split("/", 1) : [],
  );
  return [...new Set([...`${usual}${ANYWHERE}`.split(" "), ...onTheWay])];
}

/** Errs towards a match: whatever is special in the pattern counts as a star. */
function mayMatch(name: string, pattern: string): boolean {
  if (name.startsWith(".") && !pattern.startsWith(".")) return false;
  return matchesParts(name, pattern.split(/[?*+@!]\([^()]*\)|\[[^[\]]*\]|[*?]/));
}

function knownMatches(pattern: string, analysis: Analysis): string[] {
  let paths = [""];
  for (const segment of pattern.split("/").slice(1)) {
    if (segment === "**") continue;
    const isPattern = /[*?[(]/.test(segment);
    paths = paths.flatMap((path) => {
      analysis.spend(path.length + segment.length * 32);
      const names = isPattern ? knownNames(path, analysis).filter((name) => mayMatch(name, segment)) : [];
      return [segment, ...names].map((name) => `${path}/${name}`);
    });
  }
  return pattern.endsWith("/**") ? [] : paths.filter((path) => path !== pattern.replaceAll("/**/", "/"));
}

/** Every path that a field may name. Null stands for one that cannot be known. */
export function locate(field: Field, state: ShellState, analysis: Analysis): (PathRecord | null)[] {
  if (field.certainty === "unknown") return [null];
  if (field.text === "") return [];
  return flatMap(field.text.startsWith("/") ? [""] : state.folders, (folder) => {
    analysis.spend(64 + field.text.length + (folder?.length ?? 0));
    // The working folder is parsed already.
    const start = folder === analysis.cwd ? "." : folder;
    const path = folder === null ? null : parsePath(`${start}/${field.text}`, analysis.context);
    if (!path || !field.glob) return [path];
    return [path, ...knownMatches(path.text, analysis).map((match) => parsePath(match, analysis.context))];
  });
}

/** The state after a change of folder that succeeded. */
export function enter(folder: Field, state: ShellState, analysis: Analysis): ShellState {
  const folders = locate(folder, state, analysis).map((path) => path?.text ?? null);
  const isSure = folder.certainty === "known" && !(state.variables.has("CDPATH") && !/^[./]/.test(folder.text));
  return { ...state, folders: unite(isSure ? [] : [null], folder.text === "" ? state.folders : folders) };
}
