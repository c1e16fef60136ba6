// What the routes gather for a worker's job.

import type { Dict } from "../../ir/data.js";
import { historyEpisodes } from "../../toolchain/history/episodes.js";
import type { RouteInput } from "../route.js";
import type { Service } from "../service.js";
import type { Draft } from "./draft.js";
import { ManifestSource, plainText } from "./source.js";

const MOST_SESSIONS = 500;
const MOST_STEPS = 10_000;

export type Asker = Pick<RouteInput<unknown, unknown>, "caller" | "site">;
type Present<Body> = { [Key in keyof Body]: Exclude<Body[Key], null> };

export function mayEdit({ caller, site }: Asker): boolean {
  return site.console?.editing === true && caller.role === "operator";
}

/** Without `text`, the file as it is saved. */
export async function draftOf(service: Service, asker: Asker, text?: string | null): Promise<Draft> {
  const saved = new ManifestSource(service.file);
  return {
    file: saved.file,
    text: plainText(text ?? saved.text),
    trusted: [saved.text, plainText((await service.manifest()).text)],
    mayInclude: mayEdit(asker),
    isHooked: !asker.site.console?.decides,
  };
}

/** A body with the draft in place of its `text`, and without its null fields. */
export async function withDraft<Body extends { readonly text?: string | null }>(
  service: Service,
  input: RouteInput<Body, unknown>,
): Promise<Present<Omit<Body, "text">> & { readonly draft: Draft }> {
  const { text, ...rest } = input.body;
  const present = Object.fromEntries(Object.entries(rest).filter(([, value]) => value !== null));
  return { ...(present as Present<typeof rest>), draft: await draftOf(service, input, text) };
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
