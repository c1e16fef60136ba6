// Everything that generated code may call.

export { decimalSum } from "../../../ir/decimal.js";
export { compileRegex } from "../../../ir/regex.js";
export { parseShell } from "../../../parsed/shell/parse.js";
export * from "./core.js";
