import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { StateLocation } from "../../runtime/location.js";
import { AGENTS } from "../agents/index.js";
import { runsHook } from "../install/command.js";
import { firingMark, markFile, PROBE_PREFIX, writeMark } from "../local/marks.js";
import { MANIFEST_NAME, userManifest } from "../local/places.js";
import { findProject, foldersUpFrom, type Project } from "../local/project.js";
import type { Invocation } from "./invocation.js";

interface Pin extends Project {
  readonly start: string;
  /** The manifests of the guarded projects that this one lies in. */
  readonly outer?: readonly string[];
}

/** A manifest that applies. Each keeps its own taint and counters, in a session whose id has this ending. */
interface Applying {
  readonly manifest: string;
  readonly ending: string;
}

const textOf = (file: string): string =>
  statSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, "utf8") : "";

function isGuarded(folder: string): boolean {
  const files = [...AGENTS.values()].flatMap(({ setup }) => setup.projectFiles);
  return files.some(({ path }) => runsHook(textOf(join(folder, path))));
}

/** A folder that was cloned into a project must not free a session of that project's rules. A worktree's copy adds none. */
function pinFrom(start: string, home: string, named: string | undefined): Pin {
  const project = findProject(start, home, named);
  const { manifest } = project;
  if (named || !manifest) return { start, ...project };
  const outer = foldersUpFrom(dirname(manifest))
    .map((folder) => join(folder, MANIFEST_NAME))
    .filter((other) => existsSync(other) && textOf(other) !== textOf(manifest) && isGuarded(dirname(other)));
  return { start, ...project, outer };
}

interface Sighting {
  readonly agent: string;
  readonly session: string;
  /** Where the session started, if this is its first event. */
  readonly start: string;
  readonly home: string;
}

/** Each session's project and manifest are fixed at its first event, so that no `cd` leads it under another policy. */
export class Projects {
  readonly #store: unknown;
  readonly #pins = new Map<string, Pin>();

  constructor({ redis, folder }: StateLocation) {
    this.#store = redis ?? folder;
  }

  /** The project's root, and the manifests that apply: the project's, those around it, then the user's. Throws if one is missing. */
  find(sighting: Sighting, invocation: Invocation): { root: string; manifests: Applying[] } {
    const { agent, home } = sighting;
    const own = userManifest(home, invocation.env);
    const hasOwn = existsSync(own);
    const { root, manifest, start, outer = [] } = this.#pinOf(sighting, invocation.manifest, hasOwn);
    const init = `ahc init --${agent}`;
    if (invocation.isUsers && !hasOwn) throw new Error(`${own} is missing. Run: ${init} --user`);
    if (!manifest && !hasOwn) throw new Error(`there is no ${MANIFEST_NAME} in or above ${start}. There, run: ${init}`);
    if (!manifest) return { root, manifests: [{ manifest: own, ending: "" }] };
    const missing = [manifest, ...outer].find((each) => !existsSync(each));
    if (missing) throw new Error(`${missing} is missing. Restore it, or in its folder run: ${init}`);
    const manifests = [manifest, ...outer].map((each, index) => ({
      manifest: each,
      ending: index ? `#outer${index}` : "",
    }));
    if (hasOwn && realpathSync(own) !== realpathSync(manifest)) manifests.push({ manifest: own, ending: "#user" });
    return { root, manifests };
  }

  #pinOf({ agent, session, start, home }: Sighting, named: string | undefined, hasOwn: boolean): Pin {
    const file = markFile("project", this.#store, named, session);
    const known = this.#pins.get(file);
    if (known && (known.manifest || hasOwn)) return known;
    const kept: Pin | undefined = known ?? (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined);
    // A session that has been blocked for want of any manifest goes on once there is one where it started.
    const from = kept?.start ?? start;
    const pin = kept && (kept.manifest || hasOwn) ? kept : pinFrom(from, home, named);
    this.#pins.set(file, pin);
    // Also if it was there, as old marks are removed.
    writeMark(file, JSON.stringify(pin));
    if (!session.startsWith(PROBE_PREFIX)) writeMark(firingMark(agent, pin.root));
    return pin;
  }
}
