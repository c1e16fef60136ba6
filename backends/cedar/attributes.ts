import { quote } from "../../ir/print.js";
import { STRING_LITERAL, unquoted } from "./syntax.js";
import { type CedarView, VIEWS, type ViewName } from "./views.js";

// An attribute of the Cedar context is named `path:view`, as in `args.amount:ceil`. The name says all that is needed to
// fill it, so both the schema and the adapter take what a policy reads from its text.

/** The first name in the path of a derived fact. */
export const DERIVED = "derived";

export type GraphRoute = readonly [from: string, to: string];

export type Attribute = Readonly<{ name: string; path: readonly string[]; type: string; required: boolean }> &
  (Readonly<{ view: CedarView }> | Readonly<{ route: GraphRoute }>);

export const NODE_TYPE = "Node";

export function attributeName(path: readonly string[], view: ViewName | GraphRoute): string {
  const steps = path.map((step) => (/^[A-Za-z_]\w*$/.test(step) ? `.${step}` : `[${quote(step)}]`));
  return `${steps.join("").replace(/^\./, "")}:${typeof view === "string" ? view : `graph${quote(view)}`}`;
}

const STEP = new RegExp(String.raw`\w+|\[(${STRING_LITERAL})\]`, "g");
const ROUTE = String.raw`\[${STRING_LITERAL},${STRING_LITERAL}\]`;
const NAME = new RegExp(String.raw`^((?:[\w.]|\[${STRING_LITERAL}\])*):(?:graph(${ROUTE})|(\w+))$`);
const READ = new RegExp(String.raw`\bcontext\s*(?:\[|has)\s*(${STRING_LITERAL})|${STRING_LITERAL}`, "g");

function parseAttribute(name: string): Attribute | undefined {
  const [, steps = "", route, viewName = ""] = NAME.exec(name) ?? [];
  const path = Array.from(steps.matchAll(STEP), ([word, literal]) =>
    literal ? (JSON.parse(literal) as string) : word,
  );
  if (route) return { name, path, type: NODE_TYPE, required: true, route: JSON.parse(route) as GraphRoute };
  if (!Object.hasOwn(VIEWS, viewName)) return undefined;
  const view: CedarView = VIEWS[viewName as ViewName];
  return { name, path, type: view.type, required: !view.optional || path[0] === DERIVED, view };
}

/** What some Cedar code without comments reads, in order of first use. */
export function attributesIn(code: string): Attribute[] {
  const literals = new Set(Array.from(code.matchAll(READ), ([, literal]) => literal));
  return [...literals].flatMap((literal) => (literal && parseAttribute(unquoted(literal))) || []);
}
