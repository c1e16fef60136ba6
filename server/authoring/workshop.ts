import type { Dict } from "../../ir/data.js";
import { historyEpisodes } from "../../toolchain/history/episodes.js";
import type { HttpCaller } from "../access.js";
import { Problem } from "../problem.js";
import type { Service } from "../service.js";
import type { Draft } from "./draft.js";
import type { InForce } from "./jobs.js";
import { ManifestSource, plainText } from "./source.js";
import { Workers } from "./workers.js";

export interface AuthoringOptions {
  /** Whether the manifest and its programs may be changed. */
  readonly editing: boolean;
  /** False where agents read the manifest's file themselves, as the hook does. */
  readonly decides?: boolean;
}

/** They keep nothing between jobs, so all servers of a process share them. */
const WORKERS = new Workers();
const MOST_SESSIONS = 500;
const MOST_STEPS = 10_000;

/** What the authoring routes have in common. */
export class Workshop {
  readonly editing: boolean;
  readonly decides: boolean;
  readonly workers = WORKERS;

  constructor({ editing, decides = true }: AuthoringOptions) {
    this.editing = editing;
    this.decides = decides;
  }

  requireEditing(): void {
    if (!this.editing) throw new Problem("forbidden", "Editing is off. Start the server with --edit.");
  }

  mayEdit({ role }: HttpCaller): boolean {
    return this.editing && role === "operator";
  }

  /** Without `text`, the file as it is saved. */
  async draft(service: Service, caller: HttpCaller, text?: string | null): Promise<Draft> {
    const saved = new ManifestSource(service.file);
    const trusted = [saved.text, (await inForce(service)).text];
    const [mayInclude, isHooked] = [this.mayEdit(caller), !this.decides];
    return { file: saved.file, text: plainText(text ?? saved.text), trusted, mayInclude, isHooked };
  }
}

export async function inForce({ runtime: { policy }, archive, file }: Service): Promise<InForce> {
  const [root] = await archive.sources(policy.hash);
  if (!root) throw new Problem("not_found", "The server was not given the source of its policy.");
  return { file: file ?? root.file, text: plainText(root.text), policy };
}

/** The sessions of this manifest that were last in use, in the order in which they began. One may be cut short. */
export async function recentEpisodes({ runtime: { history, policy } }: Service): Promise<Dict[]> {
  const { sessions } = await history.sessions({ manifest: policy.name, limit: MOST_SESSIONS });
  const taken: { began: number; episode: Dict }[] = [];
  let room = MOST_STEPS;
  for (const { id, began } of sessions) {
    if (room === 0) break;
    for await (const episode of historyEpisodes(history, { session: id })) {
      const steps = (episode.steps as Dict[]).slice(0, room);
      room -= steps.length;
      taken.unshift({ began: Date.parse(began), episode: { ...episode, steps } });
    }
  }
  return taken.sort((left, right) => left.began - right.began).map(({ episode }) => episode);
}
