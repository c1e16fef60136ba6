// Idioms in which a part is not known, and yet no more is hidden than by `source FILE` or `./program`.

import type { ShellFrame } from "./analysis.js";
import type { Field } from "./field.js";

const SET_UP =
  /^\$\((?:ssh-agent(?: -s)?|(?:py|rb|nod|j|go)env (?:virtualenv-)?init(?: -| --path| bash| zsh)*|(?:direnv hook|mise activate|starship init|zoxide init) (?:bash|zsh)|(?:[\w/]+\/)?brew shellenv|conda shell\.bash hook|(?:fnm|opam) env|minikube docker-env)\)$/;
const IN_TOOL_FOLDER =
  /^\$(?:\{?([A-Z_]+_(?:HOME|ROOT|PREFIX)|VIRTUAL_ENV|GOPATH|GOBIN|GOROOT)\}?|\((?:(?:npm|yarn|pnpm) bin|go env GO[A-Z]+|brew --prefix|git rev-parse --show-toplevel)\))(?:\/[\w.-]+)+$/;

/** A function or an alias of the line may stand in for any program. */
function redefinesNothing({ analysis }: ShellFrame): boolean {
  return analysis.functions.size + analysis.aliases.size === 0;
}

/** `$(pyenv init -)`: the code with which an installed tool sets up a shell. */
export function isSetUpCode({ text, sources }: Field, frame: ShellFrame): boolean {
  return sources.length === 1 && SET_UP.test(text) && redefinesNothing(frame);
}

/** `$JAVA_HOME/bin/java`: a named program in a folder that the line itself has not chosen. */
export function isInToolFolder({ text }: Field, frame: ShellFrame): boolean {
  return IN_TOOL_FOLDER.test(text) && choosesNothing(frame);
}

/** `${PYTHON:-python3}`: the user's own choice of a program, judged as the one that it stands in for. */
export function isDefaultProgram({ isDefault }: Field, frame: ShellFrame): boolean {
  return isDefault === true && choosesNothing(frame);
}

function choosesNothing(frame: ShellFrame): boolean {
  if (!redefinesNothing(frame)) return false;
  const { state, analysis } = frame;
  const setsVariables = analysis.doubted.size > 0 || analysis.commands.some(({ env }) => env.length > 0);
  return !setsVariables && [...state.variables.keys()].every((name) => name === "IFS" || name === "HOME");
}
