import type { LanguageModel } from "ai";
import { loadOptional } from "../../runtime/optional.js";

export const PROVIDERS = ["anthropic", "openai-compatible"] as const;
export const DEFAULT_MODEL = "claude-sonnet-5-5";

const PACKAGES = { anthropic: "@ai-sdk/anthropic@3", "openai-compatible": "@ai-sdk/openai-compatible@2" };
const TIMEOUT_MILLISECONDS = 300_000;
/**
 * Anthropic's API requires a cap. Other endpoints get none, as they disagree on its name: newer OpenAI models refuse
 * `max_tokens`, and some servers refuse `max_completion_tokens`.
 */
const MAX_OUTPUT_TOKENS = { anthropic: 32_000, "openai-compatible": undefined };

export interface ModelEndpoint {
  readonly provider: (typeof PROVIDERS)[number];
  readonly model?: string;
  readonly baseUrl?: string;
}

export interface ModelMessage {
  readonly role: "user" | "assistant";
  readonly content: string;
}

/** Gives the model's next answer. */
export type AskModel = (system: string, messages: ModelMessage[]) => Promise<string>;

async function anthropicModel({ model = DEFAULT_MODEL, baseUrl }: ModelEndpoint): Promise<LanguageModel> {
  const apiKey = process.env.ANTHROPIC_API_KEY;
  if (!apiKey)
    throw new Error("set ANTHROPIC_API_KEY, or name an OpenAI-compatible endpoint with --base-url and --model");
  // Anthropic's own tools take the address without its version, and the AI SDK with it.
  const baseURL = (baseUrl ?? (process.env.ANTHROPIC_BASE_URL || undefined))?.replace(/(?:\/v1)?\/?$/, "/v1");
  return (await import("@ai-sdk/anthropic")).createAnthropic({ apiKey, baseURL })(model);
}

async function compatibleModel({ provider: name, model, baseUrl }: ModelEndpoint): Promise<LanguageModel> {
  const baseURL = baseUrl ?? process.env.OPENAI_BASE_URL;
  if (!baseURL || !model)
    throw new Error("an OpenAI-compatible endpoint needs --base-url (or OPENAI_BASE_URL) and --model");
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ name, baseURL, apiKey: process.env.OPENAI_API_KEY })(model);
}

/** The AI SDK is optional, and is loaded only here. */
export async function connect(endpoint: ModelEndpoint): Promise<AskModel> {
  const [{ generateText }, model] = await loadOptional(
    "Drafting from a description",
    `ai@6 ${PACKAGES[endpoint.provider]}`,
    () => Promise.all([import("ai"), (endpoint.provider === "anthropic" ? anthropicModel : compatibleModel)(endpoint)]),
  );
  return async (system, messages) => {
    const abortSignal = AbortSignal.timeout(TIMEOUT_MILLISECONDS);
    const answer = await generateText({
      model,
      system,
      messages,
      abortSignal,
      maxOutputTokens: MAX_OUTPUT_TOKENS[endpoint.provider],
    }).catch((cause: Error) => {
      throw new Error(`the model did not answer: ${cause.message}`, { cause });
    });
    // A manifest that lost its last rules may well be valid.
    if (answer.finishReason === "length") throw new Error("the model's answer was cut short");
    return answer.text;
  };
}
