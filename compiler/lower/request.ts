import { field, has, less, literal, REQUEST, size } from "../../ir/construct.js";
import type { Expression } from "../../ir/expression.js";

// The parts of a request, as expressions.

export const ARGS: Expression = field(REQUEST, "args");
export const CONTEXT: Expression = field(REQUEST, "context");
export const TAINT: Expression = field(REQUEST, "taint", { list: "string" }, true);
export const TAINTED: Expression = less(literal(0), size(TAINT));
export const DATA: Expression = field(REQUEST, "data", { list: "string" }, true);
export const SESSION_FACTS: Expression = field(REQUEST, "sessionFacts");
export const NOW: Expression = field(SESSION_FACTS, "now", "number", true);
export const HAS_NOW: Expression = has(field(SESSION_FACTS, "now"));
export const GRANTED: Expression = field(SESSION_FACTS, "granted", { list: "string" }, true);
export const ANSWERS: Expression = field(SESSION_FACTS, "answers");
export const HAS_ANSWERS: Expression = has(ANSWERS);
