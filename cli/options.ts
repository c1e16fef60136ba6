import { Option } from "commander";
import { ENGINE_NAMES } from "../backends/names.js";

export function backendOption(choices: readonly string[] = ENGINE_NAMES): Option {
  return new Option("--backend <name>", "the engine that decides").choices(choices).default("typescript");
}

export function approveOption(): Option {
  return new Option("--approve", "report each ask in an episode, then run the call as approved");
}
