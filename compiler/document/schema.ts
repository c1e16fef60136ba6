import * as z from "zod";
import { action, errorWhen, escalation, predicate } from "./action.js";
import { condition, moment, name, named, names, note, ownVersion } from "./common.js";
import { declaration } from "./declaration.js";
import { linking, profile } from "./profiles.js";
import { record } from "./records.js";
import { budgets, counter, economic, invariant, letValue, rule } from "./rules.js";
import { sandbox } from "./sandbox.js";
import { worldSections } from "./world.js";

const deny = z.literal("deny").optional();

/** The v2 document, into which every dialect is turned. */
export const manifestSchema = z.strictObject({
  $schema: z.string().optional().describe("For editors, in a manifest written as JSON."),
  version: z.literal("2.0"),
  manifest: z
    .strictObject({
      name,
      description: note.optional(),
      version: ownVersion,
      author: note.optional(),
      metadata: z.record(z.string(), z.unknown()).optional().describe("Documentation only."),
      expires: moment.optional().describe("From then on every call is denied."),
    })
    .optional(),
  include: z.union([name, names]).optional().describe("Files, or packs by name."),
  skip: names.optional().describe("Ids of included rules to leave out."),
  defaults: z
    .strictObject({
      trust: name.optional().describe("The level of a request that names neither trust nor actor."),
      error_when: errorWhen,
      unknown_action: deny,
      unknown_tool: deny,
      missing_capability: deny,
      schema_mismatch: deny,
      tainted_external: deny,
      unknown_transformation_taint: z.literal("preserve").optional(),
    })
    .optional(),
  context: named(declaration),
  kinds: named(
    z.strictObject({
      vouched_when: condition.optional(),
      type: z
        .enum(["email", "url"])
        .optional()
        .describe("How `vouched_when` reads a value, whatever its param's type."),
      accepts: z
        .array(z.enum(["inside", "part", "owned", "fresh"]))
        .optional()
        .describe("What else passes for this kind."),
      description: note.optional(),
    }),
  ),
  actions: named(action),
  schemas: named(z.record(name, declaration)),
  predicates: named(z.array(predicate)),
  escalation_rules: named(escalation),
  let: named(letValue),
  records: named(record),
  counters: named(counter),
  profiles: named(profile),
  linking: linking.optional(),
  programs: z
    .strictObject({
      keys: z
        .array(z.string().regex(/^ed25519:[\w-]{43}$/, "expected a key as `ahc program key` prints it"))
        .optional()
        .describe("A program runs by name only if one of these has signed it."),
      reviewers: names.optional().describe("The roles that must review a program, each through a different person."),
      registry: name.optional().describe("The programs' folder, from the root manifest's. `ahc-programs` by default."),
    })
    .optional(),
  rules: z.array(rule).optional(),
  invariants: z.array(invariant).optional(),
  budgets: budgets.optional(),
  economic: economic.optional(),
  sandbox: sandbox.optional(),
  ...worldSections,
});

export type ManifestDocument = z.infer<typeof manifestSchema>;
