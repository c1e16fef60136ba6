import { groupBy } from "../../ir/maps.js";
import { type CedarAction, PRINCIPAL, RESOURCE } from "./actions.js";
import { NODE_TYPE } from "./attributes.js";
import type { PolicyWriter } from "./policies.js";
import { quoted } from "./syntax.js";

/** The Cedar schema: each action's context has exactly what its policies read. */
export function schemaText(writer: PolicyWriter): string {
  const declaration = (action: CedarAction): string => {
    const attributes = writer
      .attributesOf(action)
      .map(({ name, required, type }) => `    ${quoted(name)}${required ? "" : "?"}: ${type},\n`);
    return `action ${quoted(action.uid.id)} appliesTo {
  principal: ${PRINCIPAL.type},
  resource: ${RESOURCE.type},
  context: {\n${attributes.join("")}  },
};\n`;
  };
  const sections = [...groupBy(writer.actions(), ({ uid }) => uid.type)].map(([type, actions]) => {
    const body = actions.map(declaration).join("\n");
    return `namespace ${type.split("::")[0]} {\n${body.replace(/^(?=.)/gm, "  ")}}\n`;
  });
  const entities = `entity ${PRINCIPAL.type};\nentity ${RESOURCE.type};\nentity ${NODE_TYPE} in [${NODE_TYPE}];\n`;
  return [entities, ...sections].join("\n");
}
