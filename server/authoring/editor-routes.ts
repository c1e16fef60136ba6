import { logEvent } from "../../runtime/facilities.js";
import type { ShadowEdit } from "../archive.js";
import { Problem } from "../problem.js";
import { route } from "../route.js";
import type { Service } from "../service.js";
import { type Asker, draftOf, mayEdit } from "./inputs.js";
import * as schemas from "./schemas.js";
import { ManifestSource } from "./source.js";
import { runJob } from "./workers.js";

type Edit = Omit<ShadowEdit, "hash">;

const CHANGING = {
  access: "operator",
  edits: true,
  answer: schemas.Source,
  errors: ["invalid_manifest", "conflict"],
} as const;

/** The edit of this hash, if it runs in the shadow. */
async function shadowEdit({ archive, policies }: Service, hash: string): Promise<Edit | undefined> {
  const edit = await archive.shadow();
  return edit?.hash === hash && hash === policies.shadow?.policy.hash ? edit : undefined;
}

async function stopShadow(service: Service): Promise<void> {
  await service.archive.keepShadow();
  await service.useShadow(undefined);
}

async function describe(service: Service, asker: Asker): Promise<object> {
  const { file, text, version } = new ManifestSource(service.file);
  const hash = service.policies.shadow?.policy.hash;
  const { values } = await service.metrics.disagreements.get();
  const disagreements = values.map(({ labels, value }) => ({ ...labels, calls: value }));
  const shadow = hash && { hash, text: (await shadowEdit(service, hash))?.text, disagreements };
  const live = service.runtime.policy.hash;
  return { file, text, version, editable: mayEdit(asker), decides: asker.site.console?.decides, live, shadow };
}

/** Throws unless the edit is valid, and began from the file as it is. */
async function compileEdit(service: Service, asker: Asker, { text, version }: Edit) {
  new ManifestSource(service.file).at(version);
  const draft = await draftOf(service, asker, text);
  return { text: draft.text, policy: await runJob("compile", draft) };
}

async function save(service: Service, asker: Asker, edit: Edit): Promise<object> {
  const { text, policy } = await compileEdit(service, asker, edit);
  await logEvent(service.facilities, "edit", { policy: policy.hash, from: service.runtime.policy.hash });
  // Nothing is awaited between this look at the version and the write.
  new ManifestSource(service.file).at(edit.version).write(text);
  await service.reload().catch(({ message }: Error) => {
    throw new Problem("invalid_manifest", `The file is saved. ${message}`);
  });
  if (await shadowEdit(service, policy.hash)) await stopShadow(service);
  return describe(service, asker);
}

export const EDITOR_ROUTES = {
  "GET /v1/source": route({
    operation: "getSource",
    summary: "Show the manifest's file, with a version to save it by.",
    access: "viewer",
    answer: schemas.Source,
    run: describe,
  }),
  "PUT /v1/source": route({
    ...CHANGING,
    operation: "saveSource",
    summary: "Save the manifest and put it in force, unless it is invalid or someone else has changed it.",
    body: schemas.Edit,
    run: (service, input) => save(service, input, input.body),
  }),
  "PUT /v1/shadow": route({
    ...CHANGING,
    operation: "startShadow",
    summary: "Decide each call by this edit too, without enforcing it.",
    body: schemas.Edit,
    async run(service, input) {
      if (!input.site.console?.decides)
        throw new Problem("conflict", "No agent calls this server, so a shadow would see nothing.");
      const { text, policy } = await compileEdit(service, input, input.body);
      await service.useShadow(policy);
      await service.archive.keepShadow({ text, version: input.body.version, hash: policy.hash }, policy);
      return describe(service, input);
    },
  }),
  "DELETE /v1/shadow": route({
    ...CHANGING,
    operation: "stopShadow",
    summary: "Stop deciding in the shadow.",
    run: (service, input) => stopShadow(service).then(() => describe(service, input)),
  }),
  "POST /v1/shadow/promote": route({
    ...CHANGING,
    operation: "promoteShadow",
    summary: "Save the edit that runs in the shadow, and put it in force.",
    body: schemas.Promotion,
    async run(service, input) {
      const edit = await shadowEdit(service, input.body.hash);
      if (!edit) throw new Problem("conflict", "That edit no longer runs in the shadow.");
      return save(service, input, edit);
    },
  }),
};
