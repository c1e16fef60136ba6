import { quote } from "../../ir/print.js";
import { didYouMean } from "../diagnostics/suggest.js";
import type { Path } from "../document/manifest.js";
import type { World } from "./world.js";

/** Upstream's settings for what always holds here, with the value that says so. */
const FIXED = {
  provenance_policy: {
    track_all_channels: true,
    propagate_through_summarize: true,
    propagate_through_quote: true,
    propagate_through_extract: true,
  },
  persistence_policy: { episode_scoped: true, persist_decisions: false, persist_taint_state: false },
};
const WHY = {
  provenance_policy: "taint always follows every channel and every step",
  persistence_policy: "what is kept depends on the runtime's store and audit log",
};

/** No key is accepted and then ignored: this reports those that name nothing, and warns of those that do nothing. */
export function checkInertKeys(world: World): void {
  const { document, report, actions, callers } = world;
  for (const section of ["provenance_policy", "persistence_policy"] as const) {
    for (const [key, fixed] of Object.entries(FIXED[section])) {
      const written = (document[section] as Record<string, unknown> | undefined)?.[key];
      if (written === !fixed)
        report.warn([section, key], `\`${key}: ${written}\` does nothing`, { hint: WHY[section] });
    }
  }
  if (document.trust_channels?.user?.taint_by_default && !world.channels.has("user")) {
    report.warn(["trust_channels", "user", "taint_by_default"], "`taint_by_default: true` does nothing for `user`", {
      hint: "a session starts clean: have the host taint it",
    });
  }
  const agentTrust = document.provenance_policy?.inter_agent_default_trust;
  const agentTrustPath = ["provenance_policy", "inter_agent_default_trust"];
  if (agentTrust && callers.level(agentTrust, agentTrustPath) !== callers.levels[0]) {
    report.warn(agentTrustPath, "`inter_agent_default_trust` does nothing", {
      hint: "another agent's output is trusted only by its action's `output`",
    });
  }
  document.taint_rules?.forEach(({ operation, result }, index) => {
    if (result !== "clear" || actions.has(operation) || report.wasDropped(["actions", operation])) return;
    report.warn(["taint_rules", index, "operation"], `this rule does nothing: there is no action ${quote(operation)}`, {
      hint: didYouMean(operation, actions.keys()),
    });
  });
  for (const section of ["escalation_rules", "schemas"] as const) {
    for (const name of Object.keys(document[section] ?? {})) checkActionKey(name, [section, name], world);
  }
  for (const name of Object.keys(document.observability?.per_action ?? {}))
    checkActionKey(name, ["observability", "per_action", name], world);
}

function checkActionKey(name: string, path: Path, { actions, tools, report }: World): void {
  if (actions.has(name)) return;
  const served = tools.find((tool) => tool.name === name)?.routes.map(({ action }) => quote(action.name));
  if (served)
    report.warn(path, `this entry does nothing: ${quote(name)} is a tool, not an action`, {
      part: "key",
      hint: `name ${served.join(" or ")}`,
    });
  else report.checkKnown("action", "actions", name, path, actions, "key");
}
