import type { Dict } from "../../ir/data.js";
import type { Policy } from "../../ir/policy.js";
import { composed, parsePath } from "../../parsed/path.js";
import type { PathRecord } from "../../parsed/records.js";
import type { ToolCall } from "../../runtime/call.js";
import { absolutePathOf, contextPaths, type NamedPath, namedPaths } from "./named-paths.js";
import { type LocalFolders, resolvePaths } from "./paths.js";
import { hasOnlySystemLinks, spellingsOnDisk } from "./real-path.js";

/** A path as the manifest writes it, and where that leads. */
interface Link {
  readonly written: string;
  readonly real: string;
}

type LocalCall = ToolCall & { readonly args: Dict };

const isWithin = (path: string, folder: string): boolean => folder === "/" || `${path}/`.startsWith(`${folder}/`);

/** The path by way of the first of the links that leads to it. */
function through(links: readonly Link[], path: string): string | undefined {
  const link = links.find(({ real }) => isWithin(path, real));
  return link && parsePath(`${link.written}/${path.slice(link.real.length)}`, undefined)?.text;
}

/** So that neither the agent nor a cloned project can move an allowed folder, only the system's own links exempt. */
function linksAmong(names: readonly NamedPath[], role: "restricts" | "exempts", folders: LocalFolders): Link[] {
  return names.flatMap((name) => {
    const written = name[role] ? absolutePathOf(name, folders.context) : undefined;
    if (written === undefined) return [];
    return spellingsOnDisk(written).flatMap((spelling) => {
      const real = composed(folders.resolve(spelling) ?? written);
      return real === written || (role === "exempts" && !hasOnlySystemLinks(spelling)) ? [] : { written, real };
    });
  });
}

/**
 * Arguments are judged by their real paths, which a rule on a folder that is a symbolic link would never match, as
 * `/etc` is on macOS. This spells a real path as the manifest does.
 */
export class LinkedFolders {
  readonly #policy: Policy;
  readonly #names: readonly NamedPath[];

  constructor(policy: Policy, names: readonly NamedPath[] = namedPaths(policy)) {
    this.#policy = policy;
    this.#names = names;
  }

  /** With the folders that a session's context names too. */
  withContext(context: Dict | undefined): LinkedFolders {
    const names = context ? contextPaths(this.#policy, context) : [];
    return names.length === 0 ? this : new LinkedFolders(this.#policy, [...this.#names, ...names]);
  }

  /** From a call whose paths are resolved, one that is also judged by way of each link that a rule restricts. */
  respell(call: LocalCall, folders: LocalFolders): LocalCall {
    const exempted = this.#exempted(folders);
    const reals: string[] = [];
    const spelled = (spell: (real: string) => string | undefined): Dict =>
      resolvePaths(this.#policy, call.tool, call.args, (path, base) => {
        const real = parsePath(path, folders.context, base)?.text;
        return (real && spell(real)) ?? path;
      });
    const args = spelled((real) => {
      reals.push(real);
      return exempted(real);
    });
    if (reals.length === 0) return call;
    const isUsed = (link: Link): boolean => reals.some((real) => isWithin(real, link.real));
    const links = linksAmong(this.#names, "restricts", folders).filter(isUsed);
    if (links.length === 0) return { ...call, args };
    // A rule may name one linked folder for each of two arguments.
    const ways = [...links.map((link) => [link]), ...(links.length > 1 ? [links] : [])];
    const alternatives = ways.map((way) => {
      const moved = (folder: string): string => {
        const outside = way.filter(({ written }) => !isWithin(written, folder));
        return through(outside, folder) ?? folder;
      };
      return {
        args: spelled((real) => through(way, real) ?? exempted(real) ?? real),
        context: Object.fromEntries(Object.entries(folders.context).map(([name, folder]) => [name, moved(folder)])),
      };
    });
    return { ...call, args, alternatives };
  }

  /** Gives the function that lists a path of a shell command in each spelling that the manifest has for it. */
  spellings(folders: LocalFolders): (path: PathRecord) => PathRecord[] {
    const exempted = this.#exempted(folders);
    let links: readonly Link[] | undefined;
    return (path) => {
      links ??= linksAmong(this.#names, "restricts", folders);
      const texts = [exempted(path.text) ?? path.text, ...links.map((link) => through([link], path.text))];
      return [...new Set(texts)].flatMap((text) =>
        text === path.text ? path : (text && parsePath(text, folders.context)) || [],
      );
    };
  }

  /** The spelling to judge in place of a real path. */
  #exempted(folders: LocalFolders): (real: string) => string | undefined {
    let links: readonly Link[] | undefined;
    return (real) => {
      links ??= linksAmong(this.#names, "exempts", folders);
      const written = through(links, real);
      const isLost = (name: NamedPath): boolean => {
        const folder = absolutePathOf(name, folders.context);
        return folder !== undefined && isWithin(real, folder) && !isWithin(written as string, folder);
      };
      return written === undefined || this.#names.some(isLost) ? undefined : written;
    };
  }
}
