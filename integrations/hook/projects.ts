import { existsSync, readFileSync, realpathSync } from "node:fs";
import type { StateLocation } from "../../runtime/location.js";
import { MANIFEST_NAME, userManifest } from "../local/places.js";
import { findProject, type Project } from "../local/project.js";
import type { Invocation } from "./invocation.js";
import { firingMark, markFile, PROBE_PREFIX, writeMark } from "./marks.js";

interface Pin extends Project {
  readonly start: string;
}

export interface Sighting {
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

  /** The project's root, and the manifests that apply: the project's, then the user's. Throws if one is missing. */
  find(sighting: Sighting, invocation: Invocation): { root: string; manifests: string[] } {
    const { agent, home } = sighting;
    const own = userManifest(home, invocation.env);
    const hasOwn = existsSync(own);
    const { root, manifest, start } = this.#pinOf(sighting, invocation.manifest, hasOwn);
    const init = `ahc init --${agent}`;
    if (invocation.isUsers && !hasOwn) throw new Error(`${own} is missing. Run: ${init} --user`);
    if (!manifest && !hasOwn) throw new Error(`there is no ${MANIFEST_NAME} in or above ${start}. There, run: ${init}`);
    if (!manifest) return { root, manifests: [own] };
    if (!existsSync(manifest)) throw new Error(`${manifest} is missing. Restore it, or in its folder run: ${init}`);
    return { root, manifests: hasOwn && realpathSync(own) !== realpathSync(manifest) ? [manifest, own] : [manifest] };
  }

  #pinOf({ agent, session, start, home }: Sighting, named: string | undefined, hasOwn: boolean): Pin {
    const file = markFile("project", this.#store, named, session);
    const known = this.#pins.get(file);
    if (known && (known.manifest || hasOwn)) return known;
    const kept: Pin | undefined = known ?? (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined);
    // A session that has been blocked for want of any manifest goes on once there is one where it started.
    const from = kept?.start ?? start;
    const pin = kept && (kept.manifest || hasOwn) ? kept : { start: from, ...findProject(from, home, named) };
    this.#pins.set(file, pin);
    // Also if it was there, as old marks are removed.
    writeMark(file, JSON.stringify(pin));
    if (!session.startsWith(PROBE_PREFIX)) writeMark(firingMark(agent, pin.root));
    return pin;
  }
}
