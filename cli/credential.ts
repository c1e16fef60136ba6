import { option } from "./command.js";
import { readText } from "./manifest.js";

/** The credential is never an argument, which other users could read in the list of processes. */
export const CREDENTIAL_FILE = option(
  "--credential-file <file>",
  "your credential (default: the variable AHC_APPROVER_CREDENTIAL)",
);

export function readCredential(file: string | undefined): string | undefined {
  return file ? readText(file) : process.env.AHC_APPROVER_CREDENTIAL;
}
