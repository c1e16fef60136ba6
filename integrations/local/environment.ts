import { isRedis } from "../../runtime/location.js";

/** With these a program could sign the audit log, approve its own calls or reach the store. */
const OUR_SECRETS = /^AHC_.*(?:KEY|SECRET|CREDENTIAL|TOKEN|URL)$/;

/** Our environment, for a program that we guard. */
export function environmentWithoutSecrets(): NodeJS.ProcessEnv {
  const isSecret = (name: string, value?: string): boolean =>
    OUR_SECRETS.test(name) || (name === "AHC_STATE" && isRedis(value));
  return Object.fromEntries(Object.entries(process.env).filter((variable) => !isSecret(...variable)));
}
