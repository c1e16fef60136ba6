import { type Expression, type ExpressionOf, type Type, typeOf } from "../ir/expression.js";
import { getOrInsert } from "../ir/maps.js";
import type { TestOperator, ValueOperator } from "../ir/operators.js";
import { codePointLength } from "../ir/text.js";
import { globToRegex } from "../parsed/glob.js";
import { readDial } from "./calendar.js";
import * as data from "./data.js";
import type { Interner } from "./interner.js";
import { areEqual, areSameList, includes, listTerm, reaches, sizeOf, someItem, totalOf, truthOf } from "./lists.js";
import { indicesOf, keysOf, lookUp } from "./lookups.js";
import { calculateCases, compare, compareCases, isNumberOfKind, numberTerm } from "./numbers.js";
import { type Meaning, RequestPlace } from "./place.js";
import { type Formula, SmtScript, YES } from "./script.js";
import {
  always,
  constant,
  dataAt,
  either,
  expectTerm,
  inSomeCase,
  keyOf,
  mapCases,
  type SmtTerm,
  type SmtValue,
  truth,
} from "./terms.js";
import { ADDRESSES, matching } from "./text/tests.js";
import { canonical, lowered, relate, testTerm } from "./texts.js";

type Variables = ReadonlyMap<string, SmtValue>;

/** Turns interned expressions into formulas on one unknown request, which is taken to be well formed. */
export class Encoder {
  readonly script = new SmtScript<Meaning>();
  readonly request = new RequestPlace(this.script);
  readonly #values = new Map<string, SmtValue>();

  constructor(readonly interner: Interner) {}

  formula(node: Expression, variables: Variables = new Map()): Formula {
    return inSomeCase(this.script, this.#value(node, variables), truthOf);
  }

  #key(node: Expression, variables: Variables): string {
    const { id, free } = this.interner.entry(node);
    return `${id}${free.map((name) => `[${keyOf(variables.get(name) ?? [])}]`).join("")}`;
  }

  #value(node: Expression, variables: Variables): SmtValue {
    return getOrInsert(this.#values, this.#key(node, variables), () => this.#encode(node, variables));
  }

  #encode(node: Expression, variables: Variables): SmtValue {
    const { script } = this;
    const operand = (index: number): SmtValue => this.#value(node.operands[index] as Expression, variables);
    const map = (change: (term: SmtTerm) => SmtValue): SmtValue => mapCases(script, operand(0), change);
    switch (node.op) {
      case "literal":
        return always(constant(node.value));
      case "request":
        return always(dataAt(this.request));
      case "variable":
        return mapCases(script, variables.get(node.name) ?? data.emptyOf(node.type), (term) =>
          term.kind === "data" ? data.asType(term, node.type) : always(term),
        );
      case "field":
        return map((term) =>
          term.kind === "data" ? data.fieldOf(term, node.name, node.type) : data.emptyOf(node.type),
        );
      case "parse":
        return map((term) => data.asType(dataAt(this.#placeOf(term), node.shape), node.type));
      case "if":
        return either(script, this.formula(node.operands[0], variables), operand(1), operand(2));
      case "add":
      case "subtract":
      case "multiply":
        return calculateCases(script, node.op, operand(0), operand(1));
      case "min":
      case "max": {
        const [ifLess, otherwise] = node.op === "min" ? [0, 1] : [1, 0];
        return either(script, compareCases(script, "<", operand(0), operand(1)), operand(ifLess), operand(otherwise));
      }
      case "list":
      case "concat":
        return always(listTerm(node.op, [...node.operands.keys()].map(operand)));
      case "size":
        return map((list) => sizeOf(script, list));
      case "filter":
      case "map": {
        const [key, body] = [this.#key(node, variables), node.operands[1]];
        const bound = (item: SmtValue): Variables => new Map(variables).set(node.variable, item);
        const step =
          node.op === "map"
            ? { make: (item: SmtValue): SmtValue => this.#value(body, bound(item)) }
            : { keep: (item: SmtValue): Formula => this.formula(body, bound(item)) };
        return always({ kind: "mapped", key, list: operand(0), ...step });
      }
      case "at": {
        const look = (container: SmtTerm, key: SmtTerm): SmtValue =>
          lookUp(script, container, key, node.type) ?? this.#anyValue(`${container.key} at ${key.key}`, node.type);
        return map((container) => mapCases(script, operand(1), (key) => look(container, key)));
      }
      case "keys":
        return map((term) => always(keysOf(term)));
      case "indices":
        return map((list) => indicesOf(script, list) ?? this.#anyValue(`indices of ${list.key}`, typeOf(node)));
      case "sum":
        return map((list) => totalOf(script, list, "sum", "", (item) => item));
      case "calendar":
        return map((time) => always(readDial(script, time, node.zone, node.part)));
      case "length":
        return map((term) => always(this.#length(term)));
      case "lowerAscii":
        return map((term) => always(lowered(term)));
      case "canonical":
        return map((term) => canonical(script, term, node.names));
      case "strings":
        return map((term) => always(stringsOf(term, false)));
      default:
        node.op satisfies TestOperator | "definition";
        return always(data.truthTerm(this.#condition(node, variables)));
    }
  }

  #condition(node: Expression, variables: Variables): Formula {
    const { script } = this;
    const parts = (): Formula[] => node.operands.map((part) => this.formula(part, variables));
    const test = (check: (term: SmtTerm) => Formula, index = 0): Formula =>
      inSomeCase(script, this.#value(node.operands[index] as Expression, variables), check);
    const both = (check: (left: SmtTerm, right: SmtTerm) => Formula): Formula =>
      test((left) => test((right) => check(left, right), 1));
    switch (node.op) {
      case "not":
        return script.not(script.all(parts()));
      case "and":
        return script.all(parts());
      case "or":
        return script.any(parts());
      case "has":
        return test((term) => (term.kind === "data" ? data.isPresent(term) : truth(term.key !== "null")));
      case "filled":
        return test((term) => data.isFilled(data.sentPlace(term)));
      case "is":
        if (typeOf(node.operands[0]) === "number") return test((term) => isNumberOfKind(script, term, node.kind));
        return test((term) => data.isOfKind(data.sentPlace(term), node.kind));
      case "closed":
        return test((term) => data.isClosed(data.sentPlace(term), node.keys));
      case "parses":
        return test((term) => data.isWhollyParsed(this.#placeOf(term), node.shape));
      case "equals":
        return both((left, right) => areEqual(script, left, right));
      case "sameList":
        return both((left, right) => areSameList(script, left, right));
      case "less":
        return both((left, right) => compare(script, "<", left, right));
      case "atMost":
        return both((left, right) => script.not(compare(script, "<", right, left)));
      case "in":
        return both((item, list) => includes(script, list, item));
      case "all":
      case "exists":
        return this.#quantifier(node, variables);
      case "startsWith":
      case "endsWith":
      case "contains":
        return both((left, right) => relate(script, node.op, left, right));
      case "matches":
      case "glob":
        return test((term) =>
          testTerm(script, term, matching(node.op === "glob" ? globToRegex(node.pattern) : node.pattern)),
        );
      case "mayHoldLink":
      case "mayBeUrl":
      case "mayBeEmail":
        return test((term) =>
          someItem(script, stringsOf(term, true), node.op, (item) =>
            inSomeCase(script, item, (text) => testTerm(script, text, ADDRESSES[node.op])),
          ),
        );
      case "reaches":
        return both((edges, from) => reaches(script, edges, from, node.to));
      case "wellFormed":
        return YES;
      default:
        throw new Error(`The operator ${node.op satisfies ValueOperator} is no condition.`);
    }
  }

  #quantifier(node: ExpressionOf<"all" | "exists">, variables: Variables): Formula {
    const { script } = this;
    const [list, body] = node.operands;
    const signed = (formula: Formula): Formula => (node.op === "all" ? script.not(formula) : formula);
    const meets = (item: SmtValue): Formula => signed(this.formula(body, new Map(variables).set(node.variable, item)));
    const key = this.#key(node, variables);
    return signed(inSomeCase(script, this.#value(list, variables), (term) => someItem(script, term, key, meets)));
  }

  /** A value that is tied to nothing but its expression. What is proved of it holds, but its witnesses may fail. */
  #anyValue(key: string, type: Type): SmtValue {
    const { script } = this;
    if (type !== "number") return data.asType(dataAt(this.#placeFor(key)), type);
    const smt = script.numberOnce(`any ${key}`, "Real", () => {});
    return always(numberTerm(smt, { reals: [smt] }));
  }

  #length(term: SmtTerm): SmtTerm {
    if (term.kind === "constant") return constant(codePointLength(term.value as string));
    const { text } = expectTerm(term, "text");
    const smt = this.script.numberOnce(text.key, "Int", (name) => this.script.assert(`(<= 0 ${name})`));
    return numberTerm(`(to_real ${smt})`, { lengths: [{ text, smt }] });
  }

  #placeOf(term: SmtTerm): RequestPlace {
    if (term.kind !== "constant") return data.sentPlace(term);
    const place = this.#placeFor(term.key, true);
    place.written = term.value as string;
    return place;
  }

  /** A place outside the request. */
  #placeFor(key: string, typed = false): RequestPlace {
    return this.script.once(`outside ${key}`, () => new RequestPlace(this.script, undefined, typed));
  }
}

function stringsOf(term: SmtTerm, withKeys: boolean): SmtTerm {
  if (term.kind === "text" || (term.kind === "constant" && typeof term.value === "string"))
    return listTerm("list", [always(term)]);
  return { kind: "strings", key: `strings(${term.key}, ${withKeys})`, place: data.sentPlace(term), withKeys };
}
