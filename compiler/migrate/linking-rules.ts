import * as z from "zod";
import { memberText } from "../../ir/print.js";
import { errorAt, type Report, warningAt } from "../diagnostics/diagnostic.js";
import { name, named, note, scalar } from "../document/common.js";
import { JSON_TYPES } from "../document/declaration.js";
import { derive, type Tree } from "../document/tree.js";

const choice = z.strictObject({ profile_id: name, note: note.optional() }).optional();

export const linkingSchema = z.strictObject({
  // biome-ignore lint/suspicious/noThenProperty: the file's own key
  rules: z.array(z.strictObject({ if: named(scalar), then: choice, default: choice })),
});
type LinkingRules = Tree<z.infer<typeof linkingSchema>["rules"]>;

const OPERATORS: Readonly<Record<string, string>> = { gte: ">=", gt: ">", lte: "<=", lt: "<" };

/** Turns the rules into `linking`, and gathers the context and the counters that its conditions read. */
export class Linking {
  readonly context = new Map<string, string>();
  readonly counters = new Map<string, object>();
  readonly entries: Tree[] = [];
  hasDefault = false;

  constructor(
    rules: LinkingRules,
    private readonly report: Report,
  ) {
    for (const rule of rules.items()) {
      const picked = rule.get("then") ?? rule.get("default");
      if (!picked) report(errorAt(rule.span, 'this rule needs "then" or "default"'));
      else if (this.hasDefault) report(warningAt(rule.span, "this rule comes after the default, so it is left out"));
      else {
        const tests = (rule.get("if")?.entries() ?? []).map(([key, value]) => this.test(key, value));
        this.hasDefault = tests.length === 0;
        const when = tests.join(" && ") || undefined;
        this.entries.push(derive(rule, { when, profile: picked.at("profile_id"), description: picked.get("note") }));
      }
    }
  }

  private test(key: string, { value, keySpan }: Tree): string {
    const [, subject = key, suffix = ""] = /^(.+)_(gte|gt|lte|lt)$/.exec(key) ?? [];
    const comparison = `${OPERATORS[suffix] ?? "=="} ${JSON.stringify(value)}`;
    if (subject === "taint_level" && !suffix) return value === "clean" ? "!tainted" : "tainted";
    if (subject === "tool_call_count") return `${this.calls()} ${comparison}`;
    // The session is that old if it has a call from before the window.
    if (subject === "session_age_s" && suffix && typeof value === "number" && value > 0)
      return `${this.calls()} ${suffix.startsWith("g") ? ">" : "=="} ${this.calls(`${value}s`)}`;
    if (["taint_level", "session_age_s", "last_verdict"].includes(subject)) {
      const hint = "leave this rule out, and say what it is for with a counter or `stops_session`";
      this.report(errorAt(keySpan, `no condition can say this of ${JSON.stringify(subject)}`, hint));
    }
    this.context.set(subject, JSON_TYPES.get(typeof value) as string);
    return `has(${memberText("context", subject)}) && ${memberText("context", subject)} ${comparison}`;
  }

  private calls(window?: string): string {
    const counter = window ? `calls_in_${window}` : "calls";
    this.counters.set(counter, { window, description: "The calls that were let through." });
    return memberText("counters", counter);
  }
}
