// The package's build turns this into the text that `link.ts` takes a module's helpers from.

export { compileRegex } from "../../../ir/regex.js";
export { parseShell } from "../../../parsed/shell/parse.js";
export * from "./core.js";
