// Everything that generated code may call.

export { compileRegex } from "../../../ir/regex.js";
export { parseShell } from "../../../parsed/shell/parse.js";
export * from "./core.js";
