import { timingSafeEqual } from "node:crypto";
import { readSecret, secretFile } from "../runtime/key.js";

export interface Tokens {
  readonly agent: string;
  readonly operator: string;
  readonly viewer?: string;
}

/** A secret that comes from a variable, or else from a private file that is made on first use. */
export interface Secret {
  readonly value: string;
  readonly variable: string;
  /** Undefined where it comes from the variable. */
  readonly file?: string;
}

/** `billing-agent.token` is also `AHC_BILLING_AGENT_TOKEN`. */
export function loadSecret(name: string): Secret {
  const variable = `AHC_${name.toUpperCase().replace(/\W/g, "_")}`;
  const file = process.env[variable] ? undefined : secretFile(name);
  const value = file ? readSecret(file) : (process.env[variable] as string).trim();
  if (!/^[!-~]{16,1024}$/.test(value)) {
    throw new Error(`The token in ${file ?? variable} must be 16 to 1024 ASCII characters, with no space.`);
  }
  return { value, variable, file };
}

/** Whoever gives the operator's token by its variable may have no folder to write to, so none is made for a viewer. */
export function loadViewerToken(): Secret | undefined {
  return process.env.AHC_OPERATOR_TOKEN && !process.env.AHC_VIEWER_TOKEN ? undefined : loadSecret("viewer.token");
}

export function isSameSecret(given: string, secret: string): boolean {
  const [left, right] = [Buffer.from(given), Buffer.from(secret)];
  return left.length === right.length && timingSafeEqual(left, right);
}
