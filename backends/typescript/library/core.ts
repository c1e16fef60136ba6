// What generated code calls, but for the heavy parts that `all.ts` adds.

export { at, indicesOf, isClosed, isDict, isFilled, isNumber, keysIn, member, stringsIn } from "../../../ir/data.js";
export { ENGINE_ERROR } from "../../../ir/decision.js";
export { reaches } from "../../../ir/graph.js";
export { isRequest } from "../../../ir/request.js";
export { codePointLength, lowerAscii, mayBeEmail, mayBeUrl, mayHoldLink } from "../../../ir/text.js";
export { parseEmail } from "../../../parsed/email.js";
export { compileGlob, matchesParts } from "../../../parsed/glob.js";
export { parsePath } from "../../../parsed/path.js";
export { calendarPart, parseTime } from "../../../parsed/time.js";
export { parseUrl } from "../../../parsed/url.js";
export { readRequest } from "./call.js";
export { parserOf } from "./parser.js";
export { Table } from "./table.js";
export * from "./values.js";
