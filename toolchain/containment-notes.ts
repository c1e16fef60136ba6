import type { Action } from "../ir/action.js";
import type { Policy } from "../ir/policy.js";
import { quote } from "../ir/print.js";

const MAX_NAMED = 6;

function listed(actions: readonly Action[]): string {
  const names = actions.slice(0, MAX_NAMED).map(({ name }) => (/^[\w./-]+$/.test(name) ? name : quote(name)));
  if (actions.length > MAX_NAMED) names.push(`${actions.length - MAX_NAMED} more`);
  return names.length > 1 ? `${names.slice(0, -1).join(", ")} and ${names.at(-1)}` : (names[0] ?? "");
}

/** Tells the author which calls taint will stop, and the safe ways to let them pass. */
export function containmentNotes({ actions }: Policy): string[] {
  const tainting = actions.filter(({ output }) => output.trust === "untrusted");
  const denied = actions.filter(({ containment }) => containment === "session");
  const checked = actions.filter(({ containment }) => containment === "arguments");
  const askingAbout = (only: string): Action[] =>
    actions.filter(({ facts }) => facts.some((query) => query.kind === "arguments" && query.only === only));
  const [urls, addresses] = [askingAbout("urls"), askingAbout("addresses")];
  if (tainting.length === 0 || [denied, checked, urls, addresses].every(({ length }) => length === 0)) return [];
  const notes = [`The output of ${listed(tainting)} is untrusted: it taints the session for good. From then on:`];
  if (denied.length > 0) {
    notes.push(
      `- ${listed(denied)} will be denied. To allow a call whose arguments came from the user or a trusted tool, give the action \`containment: arguments\`, and \`source: any\` to its free text and amounts.`,
    );
  }
  if (checked.length > 0) notes.push(`- ${listed(checked)} will ask, unless each argument is vouched for.`);
  const unlessVouched = "that is not vouched for. `containment: none` turns that off.";
  if (urls.length > 0) notes.push(`- ${listed(urls)} will ask about a web address ${unlessVouched}`);
  if (addresses.length > 0)
    notes.push(`- ${listed(addresses)} will ask about a web or e-mail address ${unlessVouched}`);
  return [
    ...notes,
    "Where no outsider can write to a tool's output, say so with `output: trusted` or `output: neutral`.",
  ];
}
