import { readSecret, secretFile } from "../runtime/key.js";

export interface Tokens {
  readonly agent: string;
  readonly operator: string;
}

export const TOKEN_VARIABLES: Tokens = { agent: "AHC_AGENT_TOKEN", operator: "AHC_OPERATOR_TOKEN" };

/** Undefined where the token comes from the environment. */
export function tokenFile(role: keyof Tokens): string | undefined {
  return process.env[TOKEN_VARIABLES[role]] ? undefined : secretFile(`${role}.token`);
}

function loadToken(role: keyof Tokens): string {
  const file = tokenFile(role);
  const token = file ? readSecret(file) : (process.env[TOKEN_VARIABLES[role]] as string).trim();
  if (!/^[!-~]{16,1024}$/.test(token)) {
    throw new Error(
      `The token in ${file ?? TOKEN_VARIABLES[role]} must be 16 to 1024 ASCII characters, with no space.`,
    );
  }
  return token;
}

export function loadTokens(): Tokens {
  const tokens = { agent: loadToken("agent"), operator: loadToken("operator") };
  if (tokens.agent === tokens.operator) {
    throw new Error("The operator's token must differ from the agent's, or an agent could approve its own calls.");
  }
  return tokens;
}
