import { type Action, type ActionClass, type Declaration, flatten } from "../../ir/action.js";
import { type ActionDocument, type OutputDocument, outputOf } from "../document/action.js";
import type { Path } from "../document/manifest.js";
import { checkDeclarations, type DeclarationReader } from "./declarations.js";

/** An action with its defaults filled in. */
export interface WorldAction {
  readonly name: string;
  readonly document: ActionDocument;
  readonly path: Path;
  readonly tags: readonly string[];
  /** The kinds' conditions are added once they can be compiled. */
  params: readonly Declaration[];
  readonly paramsPath: Path;
  readonly open: boolean;
  readonly external: boolean;
  readonly irreversible: boolean;
  readonly capabilities: readonly string[];
  readonly containment: Action["containment"];
  /** As a mapping, however it was written. */
  readonly output: OutputDocument;
  readonly channel: string;
}

export const CLASS_CAPABILITIES: Readonly<Record<ActionClass, string>> = {
  read_only: "read_only",
  reversible_internal: "internal_write",
  irreversible_internal: "approve_irreversible",
  external_boundary: "external_boundary",
};

export function checkActions(reading: DeclarationReader): Map<string, WorldAction> {
  const entries = Object.entries(reading.manifest.document.actions ?? {});
  return new Map(entries.map(([name, document]) => [name, checkAction(name, document, reading)]));
}

function checkAction(name: string, document: ActionDocument, reading: DeclarationReader): WorldAction {
  const { report, manifest } = reading;
  const path = ["actions", name];
  report.checkName(name, path, "key");
  const schema = manifest.document.schemas?.[name];
  if (schema && Object.keys(schema).length > 0 && document.params) {
    report.error(["schemas", name], "the action has `params` too", {
      part: "key",
      hint: "declare its params in one place",
    });
  }
  const paramsPath = document.params || !schema ? [...path, "params"] : ["schemas", name];
  const open = document.extra_params ? document.extra_params === "allow" : !document.params;
  const params = checkDeclarations(document.params ?? schema, paramsPath, { open: !document.params }, reading);

  const { action_class: actionClass, side_effects: effects } = document;
  const external =
    document.external_boundary ?? (actionClass === "external_boundary" || effects?.includes("external_write") === true);
  const irreversible =
    document.irreversible ?? (actionClass === "irreversible_internal" || document.reversible === false);
  const output = outputOf(document);
  const takesUrl = params.flatMap(flatten).some(({ type }) => type === "url");
  return {
    name,
    document,
    path,
    tags: [...new Set([actionClass, ...(document.tags ?? []).map((tag) => tag.replace(/^@/, ""))])],
    params,
    paramsPath,
    open,
    external,
    irreversible,
    capabilities: document.required_capabilities ?? [CLASS_CAPABILITIES[actionClass]],
    containment: document.containment ?? (external || irreversible ? "session" : takesUrl ? "arguments" : "addresses"),
    output,
    channel: output.channel ?? name,
  };
}
