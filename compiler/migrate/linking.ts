import * as z from "zod";
import { isDict } from "../../ir/data.js";
import { type Diagnostic, errorAt, isError, type Report, type SourceFile } from "../diagnostics/diagnostic.js";
import { ManifestError } from "../diagnostics/error.js";
import { didYouMean } from "../diagnostics/suggest.js";
import { dialectOf, toDocument } from "../dialects/index.js";
import type { ActionDocument } from "../document/action.js";
import { name, names, note } from "../document/common.js";
import type { RuleDocument } from "../document/rules.js";
import type { ManifestDocument } from "../document/schema.js";
import { derive, type Tree } from "../document/tree.js";
import { schemaPointer } from "../json-schema.js";
import { parseYaml, parseYamlAs } from "../read/yaml.js";
import { Linking, linkingSchema } from "./linking-rules.js";
import { printTree } from "./print.js";

const indexSchema = z.strictObject({
  profiles: z.array(z.strictObject({ id: name, description: note.optional(), path: name, tags: names.optional() })),
});

/** For a session that no rule picks a profile for. */
const NO_PROFILE = "no-profile";

export interface LinkingFiles {
  readonly policy: SourceFile;
  readonly index: SourceFile;
  /** Gives the manifest that the index names by this path. */
  readonly find: (path: string) => SourceFile | undefined;
}

interface GatewayProfile {
  readonly id: string;
  readonly description: string | undefined;
  readonly document: ManifestDocument;
}

function readProfiles({ index, find }: LinkingFiles, report: Report): GatewayProfile[] {
  const seen = new Set<string>();
  return (parseYamlAs(index, indexSchema, report)?.at("profiles").items() ?? []).flatMap((entry) => {
    const { id, description, path } = entry.value;
    const fail = (message: string, hint?: string): [] => {
      report(errorAt(entry.span, message, hint));
      return [];
    };
    if (seen.has(id)) return fail(`duplicate profile ${JSON.stringify(id)}`);
    seen.add(id);
    const file = find(path);
    if (!file) return fail(`cannot find ${path}`, "give that file, or its folder, as a further argument");
    const written = parseYaml(file, report);
    if (written && (!isDict(written.value) || dialectOf(written) !== "v1-gateway"))
      return fail(`${file.name} is not a gateway's manifest`, "a profile has `workflow_id` and `capabilities`");
    const document = written && toDocument(written, report);
    return document ? { id, description, document: document.value } : [];
  });
}

/** Each profile's constraints hold in that profile alone, so they and not the schema require an argument. */
function joinProfiles(profiles: readonly GatewayProfile[]): {
  actions: Map<string, ActionDocument>;
  rules: RuleDocument[];
} {
  const actions = new Map<string, ActionDocument>();
  const rules: RuleDocument[] = [];
  for (const { id, document } of profiles) {
    for (const [tool, action] of Object.entries(document.actions ?? {})) {
      const own = Object.entries(action.params ?? {}) as [string, { type: "str"; required: boolean }][];
      const params = {
        ...actions.get(tool)?.params,
        ...Object.fromEntries(own.map(([key, { type }]) => [key, { type }])),
      };
      actions.set(tool, { ...actions.get(tool), ...action, ...(own.length > 0 && { params }) });
      const present = own.flatMap(([key, { required }]) => (required ? `has(args.${key}) && ` : [])).join("");
      for (const rule of document.rules?.filter((each) => each.actions?.includes(tool)) ?? []) {
        const when = `profile == ${JSON.stringify(id)}`;
        rules.push({ ...rule, id: `${id}-${rule.id}`, when, unless: `${present}(${rule.unless})` });
      }
    }
  }
  return { actions, rules };
}

/** One manifest with a profile for each of the index's, as text to be saved at `target`. Throws a `ManifestError`. */
export function migrateLinking(files: LinkingFiles, target: string): { text: string; warnings: Diagnostic[] } {
  const diagnostics: Diagnostic[] = [];
  const report: Report = (diagnostic) => diagnostics.push(diagnostic);
  const profiles = readProfiles(files, report);
  const root = parseYamlAs(files.policy, linkingSchema, report);
  if (!root || diagnostics.some(isError)) throw new ManifestError(diagnostics);
  const { context, counters, entries, hasDefault } = new Linking(root.at("rules"), report);
  const listed = new Map<string, object>(
    profiles.map(({ id, description, document }) => [
      id,
      { description, actions: Object.keys(document.actions ?? {}) },
    ]),
  );
  for (const { value, span } of entries.map((entry) => entry.nearest(["profile"]) as Tree<string>)) {
    if (!listed.has(value))
      report(errorAt(span, `the index has no profile ${JSON.stringify(value)}`, didYouMean(value, listed.keys())));
  }
  if (diagnostics.some(isError)) throw new ManifestError(diagnostics);
  if (!hasDefault) listed.set(NO_PROFILE, { actions: [] });
  const { actions, rules } = joinProfiles(profiles);
  const document = derive(root, {
    version: "2.0",
    context: context.size > 0 ? context : undefined,
    actions,
    counters: counters.size > 0 ? counters : undefined,
    profiles: listed,
    linking: derive(root.at("rules"), hasDefault ? entries : [...entries, { profile: NO_PROFILE }]),
    rules: rules.length > 0 ? rules : undefined,
  });
  return { text: `${schemaPointer(target)}\n${printTree(document, files.policy)}`, warnings: diagnostics };
}
