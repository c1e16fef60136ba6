import { homedir } from "node:os";
import { posix } from "node:path";
import { type Action, type Declaration, flatten } from "../../ir/action.js";
import { type Dict, isDict } from "../../ir/data.js";
import { getOrInsert } from "../../ir/maps.js";
import type { Policy } from "../../ir/policy.js";
import { actionsOf } from "../../ir/routing.js";
import { composed, parsePath } from "../../parsed/path.js";
import { DiskView, isWindowsPath, realPath } from "./real-path.js";

/** The schema gate refuses it. */
const UNRESOLVABLE = "";

/** Writes a `path` argument, which if it is relative starts at `base`. */
export type Speller = (path: string, base?: string) => string;

/** Where a tool on this machine runs, as the file system resolves it. Make one for each call, or `refresh` it. */
export class LocalFolders {
  /** To give as a call's `context`. */
  readonly context: { readonly cwd: string; readonly home: string; readonly project?: string };
  readonly #windows: boolean;
  #disk = new DiskView();

  constructor(cwd: string = process.cwd(), home: string = homedir(), project?: string) {
    this.#windows = process.platform === "win32" || isWindowsPath(cwd);
    const real = (folder: string): string => {
      const path = realPath(folder, folder.startsWith("/") ? "/" : process.cwd(), this.#windows, this.#disk);
      if (path === null) throw new Error(`The folder ${folder} cannot be resolved.`);
      return path;
    };
    this.context = { cwd: real(cwd), home: real(home), ...(project !== undefined && { project: real(project) }) };
  }

  /** Forgets what it has seen of the disk, where a link may have been made since. */
  refresh(): void {
    this.#disk = new DiskView();
  }

  /** The file that a tool would open, or null where that cannot be known. A relative path starts at `base`. */
  resolve(path: string, base?: string): string | null {
    const { cwd, home } = this.context;
    const start = base === undefined ? cwd : this.resolve(base);
    const slashed = this.#windows ? path.replaceAll("\\", "/") : path;
    const fromHome = slashed === "~" || slashed.startsWith("~/");
    return start && realPath(fromHome ? home + slashed.slice(1) : slashed, start, this.#windows, this.#disk);
  }

  /** A `path` argument to judge. It stays as written unless that would mislead, so the user's words still vouch. */
  readonly argument: Speller = (path, base) => {
    const checked = this.#windows ? path.replace(/^[a-z]:/i, "/").replaceAll("\\", "/") : path;
    if (parsePath(checked, this.context, base) === null) return path;
    const real = this.resolve(path, base) ?? UNRESOLVABLE;
    return composed(real) === parsePath(path, this.context, base)?.text ? path : real;
  };
}

/** Reads a path as a tool does that folds `..` before the file system sees it. */
export class FoldingFolders extends LocalFolders {
  override resolve(path: string, base?: string): string | null {
    if (parsePath(path, this.context, base) === null) return super.resolve(posix.normalize(path), base);
    // Not the parser's text, which is composed and so may name another file.
    const { cwd, home } = this.context;
    return super.resolve(posix.resolve(cwd, ...[base ?? ".", path].map((text) => text.replace(/^~/, () => home))));
  }
}

function resolveValue(value: unknown, declaration: Declaration, spell: Speller): unknown {
  const { type, items, values, fields, base } = declaration;
  if (type === "path" && typeof value === "string") return spell(value, base);
  if (items && Array.isArray(value)) return value.map((item) => resolveValue(item, items, spell));
  if (values && isDict(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolveValue(item, values, spell)]));
  return fields && isDict(value) ? resolveMembers(value, fields, spell) : value;
}

export function resolveMembers(dict: Dict, declarations: readonly Declaration[], spell: Speller): Dict {
  if (declarations.length === 0) return dict;
  const resolved = declarations
    .filter(({ name }) => Object.hasOwn(dict, name))
    .map((declaration) => [declaration.name, resolveValue(dict[declaration.name], declaration, spell)]);
  return { ...dict, ...Object.fromEntries(resolved) };
}

const holdsPath = (param: Declaration): boolean => flatten(param).some(({ type }) => type === "path");
const pathParams = new WeakMap<Action, Declaration[]>();

/**
 * Resolves each declared `path` in a call's arguments. It never throws: a path that cannot be resolved fails the schema
 * gate. Some tools fold `..` before they follow links, so where you can, hand the tool the arguments that were judged.
 */
export function resolvePaths(policy: Policy, tool: string, args: Dict, spell: Speller): Dict {
  // The route may depend on the path, so what any of them declares is resolved.
  const paramsOf = (action: Action): Declaration[] =>
    getOrInsert(pathParams, action, () => action.params.filter(holdsPath));
  return (actionsOf(policy, tool) ?? [])
    .map(paramsOf)
    .reduce((resolved, params) => resolveMembers(resolved, params, spell), args);
}
