import type { WorldAction } from "./actions.js";
import type { World } from "./world.js";

/** Checks `profiles` and the form of `linking`, and gives the actions of each profile. */
export function checkProfiles({ document, report, select }: World): Map<string, ReadonlySet<WorldAction>> {
  const { linking = [] } = document;
  const profiles = new Map<string, ReadonlySet<WorldAction>>();
  for (const [name, { actions }] of Object.entries(document.profiles ?? {})) {
    report.checkName(name, ["profiles", name], "key");
    profiles.set(name, new Set(select(actions, ["profiles", name, "actions"])));
  }
  if (profiles.size > 0 && !document.linking && !report.wasDropped(["linking"])) {
    const hint = "add `linking`, whose last entry names the profile that holds by default";
    report.error(["profiles"], "nothing picks one of these profiles", { part: "key", hint });
  }
  if (profiles.size > 0 && document.let?.profile !== undefined)
    report.error(["let", "profile"], 'the name "profile" is taken', { part: "key" });
  linking.forEach(({ when, profile }, index) => {
    const path = ["linking", index];
    const isLast = index === linking.length - 1 && !report.wasDropped(["linking", index + 1]);
    report.checkKnown("profile", "profiles", profile, [...path, "profile"], profiles);
    if (isLast && when !== undefined) {
      const hint = "end the list with an entry that has only a `profile`";
      report.error([...path, "when"], "the last entry of `linking` must always hold", { part: "key", hint });
    } else if (index < linking.length - 1 && when === undefined)
      report.error(path, "this entry always holds, so those after it are never reached", { hint: "give it a `when`" });
  });
  return profiles;
}
