import { NO_CLOCK_MESSAGE } from "./clock.js";
import { member } from "./data.js";
import { IR_FORMAT, IR_VERSION, type Policy } from "./policy.js";

/** JSON with a line for each tool, action and the like, which is small and still reads well in a diff. */
export function policyToText(policy: Policy): string {
  const members = Object.entries(policy).map(([key, value]) => {
    const isLong = Array.isArray(value) && value.length > 0;
    const text = isLong
      ? `[\n${value.map((item) => `    ${JSON.stringify(item)}`).join(",\n")}\n  ]`
      : JSON.stringify(value);
    return `  "${key}": ${text}`;
  });
  return `{\n${members.join(",\n")}\n}\n`;
}

export function textToPolicy(text: string): Policy {
  const policy: unknown = JSON.parse(text);
  if (member(policy, "format") !== IR_FORMAT) throw new Error("This is not the IR of a policy.");
  const version = member(policy, "version");
  if (version !== IR_VERSION)
    throw new Error(`The IR has version ${version}, and this ahc reads version ${IR_VERSION}. Upgrade ahc.`);
  // What 0.1.0 built does not say whether it reads the clock.
  return {
    ...(policy as Policy),
    readsClock: (policy as Partial<Policy>).readsClock ?? text.includes(NO_CLOCK_MESSAGE),
  };
}
