import { logEvent } from "../../runtime/facilities.js";
import type { HttpCaller } from "../access.js";
import { Problem } from "../problem.js";
import { route } from "../route.js";
import type { Service } from "../service.js";
import * as schemas from "./schemas.js";
import { ManifestSource } from "./source.js";
import { inForce, recentEpisodes, type Workshop } from "./workshop.js";

type Edit = { readonly text: string; readonly version: string };

export const ON_DRAFT = { method: "POST", access: "viewer", errors: ["invalid_manifest"] } as const;
const CHANGING = { access: "operator", answer: schemas.Source, errors: ["invalid_manifest", "conflict"] } as const;

/** The edit of this hash, if it runs in the shadow. */
async function shadowEdit({ archive, policies }: Service, hash: string): Promise<Edit | undefined> {
  const edit = await archive.shadow();
  return edit?.hash === hash && hash === policies.shadow?.policy.hash ? edit : undefined;
}

async function stopShadow(service: Service): Promise<void> {
  await service.archive.keepShadow();
  await service.useShadow(undefined);
}

export function editorRoutes(workshop: Workshop) {
  const { workers, decides } = workshop;

  async function describe(service: Service, caller: HttpCaller): Promise<object> {
    const { file, text, version } = new ManifestSource(service.file);
    const hash = service.policies.shadow?.policy.hash;
    const { values } = await service.metrics.disagreements.get();
    const disagreements = values.map(({ labels, value }) => ({ ...labels, calls: value }));
    const shadow = hash && { hash, text: (await shadowEdit(service, hash))?.text, disagreements };
    const live = service.runtime.policy.hash;
    return { file, text, version, editable: workshop.mayEdit(caller), decides, live, shadow };
  }

  /** Throws unless the edit may be made, is valid, and began from the file as it is. */
  async function compileEdit(service: Service, caller: HttpCaller, { text, version }: Edit) {
    workshop.requireEditing();
    new ManifestSource(service.file).at(version);
    const draft = await workshop.draft(service, caller, text);
    return { text: draft.text, policy: await workers.run("compile", draft) };
  }

  async function save(service: Service, caller: HttpCaller, edit: Edit): Promise<void> {
    const { text, policy } = await compileEdit(service, caller, edit);
    await logEvent(service.facilities, "edit", { policy: policy.hash, from: service.runtime.policy.hash });
    // Nothing is awaited between this look at the version and the write.
    new ManifestSource(service.file).at(edit.version).write(text);
    await service.reload().catch(({ message }: Error) => {
      throw new Problem("invalid_manifest", `The file is saved. ${message}`);
    });
    if (await shadowEdit(service, policy.hash)) await stopShadow(service);
  }

  return [
    route({
      operation: "getSource",
      method: "GET",
      path: "/v1/source",
      summary: "Show the manifest's file, with a version to save it by.",
      access: "viewer",
      answer: schemas.Source,
      run: (service, { caller }) => describe(service, caller),
    }),
    route({
      ...CHANGING,
      operation: "saveSource",
      method: "PUT",
      path: "/v1/source",
      summary: "Save the manifest and put it in force, unless it is invalid or someone else has changed it.",
      body: schemas.Edit,
      run: (service, { caller, body }) => save(service, caller, body).then(() => describe(service, caller)),
    }),
    route({
      ...CHANGING,
      operation: "startShadow",
      method: "PUT",
      path: "/v1/shadow",
      summary: "Decide each call by this edit too, without enforcing it.",
      body: schemas.Edit,
      async run(service, { caller, body }) {
        if (!decides) throw new Problem("conflict", "No agent calls this server, so a shadow would see nothing.");
        const { text, policy } = await compileEdit(service, caller, body);
        await service.useShadow(policy);
        await service.archive.keepShadow({ text, version: body.version, hash: policy.hash }, policy);
        return describe(service, caller);
      },
    }),
    route({
      ...CHANGING,
      operation: "stopShadow",
      method: "DELETE",
      path: "/v1/shadow",
      summary: "Stop deciding in the shadow.",
      async run(service, { caller }) {
        workshop.requireEditing();
        await stopShadow(service);
        return describe(service, caller);
      },
    }),
    route({
      ...CHANGING,
      operation: "promoteShadow",
      method: "POST",
      path: "/v1/shadow/promote",
      summary: "Save the edit that runs in the shadow, and put it in force.",
      body: schemas.Promotion,
      async run(service, { caller, body }) {
        workshop.requireEditing();
        const edit = await shadowEdit(service, body.hash);
        if (!edit) throw new Problem("conflict", "That edit no longer runs in the shadow.");
        await save(service, caller, edit);
        return describe(service, caller);
      },
    }),
    route({
      ...ON_DRAFT,
      operation: "checkDraft",
      path: "/v1/draft/check",
      summary: "Find all that is wrong with a manifest's text.",
      body: schemas.Draft,
      answer: schemas.Checked,
      run: async (service, { caller, body, leaving }) =>
        workers.run("check", await workshop.draft(service, caller, body.text), leaving()),
    }),
    route({
      ...ON_DRAFT,
      operation: "completeDraft",
      path: "/v1/draft/complete",
      summary: "Suggest what may be written at an offset.",
      body: schemas.Cursor,
      answer: schemas.Completion,
      run: async (service, { caller, body: { text, offset }, leaving }) =>
        workers.run("complete", { draft: await workshop.draft(service, caller, text), offset }, leaving()),
    }),
    route({
      ...ON_DRAFT,
      operation: "coverDraft",
      path: "/v1/draft/coverage",
      summary: "Say which lines the latest recorded sessions exercise.",
      body: schemas.Draft,
      answer: schemas.Coverage,
      async run(service, { caller, body, leaving }) {
        const draft = await workshop.draft(service, caller, body.text);
        return workers.run("cover", { draft, episodes: await recentEpisodes(service) }, leaving());
      },
    }),
    route({
      ...ON_DRAFT,
      operation: "diffDraft",
      path: "/v1/draft/diff",
      summary: "Prove what the text widens and narrows, against the policy in force.",
      body: schemas.Draft,
      answer: schemas.Diff,
      async run(service, { caller, body, leaving }) {
        const draft = await workshop.draft(service, caller, body.text);
        return workers.run("diff", { live: await inForce(service), draft }, leaving());
      },
    }),
    route({
      ...ON_DRAFT,
      operation: "flipDraft",
      path: "/v1/draft/flips",
      summary: "Find the calls of the latest recorded sessions that would get another verdict.",
      body: schemas.Draft,
      answer: schemas.Flips,
      async run(service, { caller, body, leaving }) {
        const [draft, live] = [await workshop.draft(service, caller, body.text), await inForce(service)];
        return workers.run("flips", { live, draft, episodes: await recentEpisodes(service) }, leaving());
      },
    }),
  ];
}
