import { isLiteral } from "../../ir/construct.js";
import { type Expression, type ExpressionOf, itemType, type Scalar, type Type, typeOf } from "../../ir/expression.js";
import { freeVariables } from "../../ir/traverse.js";
import { expressionName } from "../naming.js";
import { isArgs } from "../param-guards.js";
import { type Code, commas, identifier, join, js, lines } from "./code.js";
import { Frame } from "./frame.js";
import { isNativeRegex } from "./native-regex.js";
import { fieldValue, type Item, isPlain, isRead, isRecordAnswer, readAs } from "./reads.js";
import type { Callable, Helper, ModuleScope } from "./shared.js";
import { declareConstants, fill } from "./template.js";

// JavaScript's precedences, loosest first.
const CHOICE = 1;
const OR = 2;
const AND = 3;
const COMPARISON = 4;
const SUM = 5;
const PRODUCT = 6;
const UNARY = 7;
const CALL = 8;

/** Past this many entries, a hash lookup beats a scan. */
const LONGEST_SCAN = 8;
/** Up to this many are compared one by one, unless the function is shared by lists of other lengths. */
const LONGEST_CHAIN = 5;

const LOOPS = { all: "every", exists: "some", filter: "filter", map: "map" } as const;

function bracket(code: Code, precedence: number, least: number): Code {
  return precedence < least ? js`(${code})` : code;
}

/** Turns the expressions of one function into code. */
export class Translator {
  readonly #items = new Map<string, Item>();

  constructor(private readonly frame: Frame) {}

  /**
   * `least` is the loosest precedence that may stand there. `loose` code may leave the lone surrogates of a string,
   * and the items of a list, as they came: for places that cannot tell, or that see to it themselves.
   */
  code(node: Expression, least = CHOICE, loose = false): Code {
    const { holes } = this.frame;
    switch (node.op) {
      case "literal":
        if (typeof node.value === "boolean") return js`${node.value}`;
        return Array.isArray(node.value)
          ? this.#constant("list", node, js`${node.value}`)
          : holes.value("value", js`${node.value}`);
      case "request":
        return this.frame.input("request");
      case "variable": {
        const item = this.#items.get(node.name) as Item;
        const type = item.type === "data" ? node.type : item.type;
        return readAs(this.frame, item.variable, type, item.isChecked, loose);
      }
      case "definition":
        return this.#definition(node.name);
      case "field": {
        const value = fieldValue(this.frame, node, () => this.code(node.operands[0], CALL));
        const read = readAs(this.frame, value, node.type, !node.optional, loose);
        return isRecordAnswer(node) ? this.#once(node, read) : read;
      }

      case "wellFormed":
        if (node.operands[0].op === "request") return this.frame.input("isWellFormed");
        return this.#call("isRequest", node.operands);
      case "has":
      case "is":
      case "closed":
      case "equals":
        return this.#test(node, true, least);
      case "filled":
        return this.#call("isFilled", node.operands);

      case "not":
        return this.#test(node.operands[0], false, least);
      case "and":
      case "or": {
        if (node.operands.length === 0) return js`${node.op === "and"}`;
        const operands = node.operands.map((operand) => this.code(operand, COMPARISON));
        return node.op === "and"
          ? bracket(join(operands, " && "), AND, least)
          : bracket(join(operands, " || "), OR, least);
      }
      case "if": {
        const [condition, ifTrue, ifFalse] = node.operands.map((operand) => this.code(operand, OR, loose));
        return bracket(js`${condition} ? ${ifTrue} : ${ifFalse}`, CHOICE, least);
      }
      case "sameList":
        return this.#call("sameList", node.operands);
      case "less":
      case "atMost": {
        const [left, right] = node.operands.map((operand) => this.code(operand, SUM));
        const [ascending, descending] = node.op === "less" ? [js`<`, js`>`] : [js`<=`, js`>=`];
        const isMirrored = node.operands[0].op === "literal";
        const comparison = isMirrored ? js`${right} ${descending} ${left}` : js`${left} ${ascending} ${right}`;
        return bracket(comparison, COMPARISON, least);
      }
      case "add":
        return this.#arithmetic(node.operands, js`+`, SUM, least);
      case "subtract":
        return this.#arithmetic(node.operands, js`-`, SUM, least);
      case "multiply":
        return this.#arithmetic(node.operands, js`*`, PRODUCT, least);
      case "min":
      case "max":
        return js`Math.${identifier(node.op)}(${this.#arguments(node.operands)})`;

      case "in":
        return this.#membership(node.operands[0], node.operands[1]);
      case "list":
        return js`[${this.#arguments(node.operands)}]`;
      case "concat":
        return js`${this.code(node.operands[0], CALL)}.concat(${this.code(node.operands[1])})`;
      case "size":
        return js`${this.code(node.operands[0], CALL, true)}.length`;
      case "all":
      case "exists":
        if (node.op === "exists" && isLiteral(node.operands[1], true)) {
          return bracket(js`${this.code(node.operands[0], CALL, true)}.length > 0`, COMPARISON, least);
        }
        return this.#quantifier(node);
      case "filter":
      case "map":
        return this.#quantifier(node);
      case "at": {
        const item = this.#call("at", node.operands);
        // A number that was computed may lie past ±2^53.
        return node.type === "number" && typeOf(node.operands[0]) !== "data"
          ? js`(${item} ?? 0)`
          : readAs(this.frame, item, node.type, false, false);
      }
      case "keys":
        return this.#once(node, this.#call("keysIn", node.operands));
      case "indices":
        return this.#call("indicesOf", node.operands, true);
      case "sum":
        return this.#once(node, this.#call("decimalSum", node.operands));

      case "startsWith":
        return this.#search(node.operands, js`startsWith`);
      case "endsWith":
        return this.#search(node.operands, js`endsWith`);
      case "contains":
        return this.#search(node.operands, js`includes`);
      case "matches":
      case "glob":
        return this.#match(node);
      case "length":
        return this.#call("codePointLength", node.operands, true);
      case "lowerAscii":
        return this.#call("lowerAscii", node.operands, loose);
      case "canonical": {
        const text = this.code(node.operands[0], CHOICE, true);
        const among = js`${this.frame.helper("canonicalAmong")}(${node.names})`;
        return js`${this.#constant("canonical", node.operands[0], among)}(${text})`;
      }
      case "strings":
        return this.#once(node, this.#call("stringsIn", node.operands));
      case "mayHoldLink":
      case "mayBeUrl":
      case "mayBeEmail": {
        const strings = js`${this.frame.helper("stringsIn")}([${this.code(node.operands[0])}])`;
        return js`${strings}.some(${this.frame.helper(node.op)})`;
      }

      case "parse":
        return readAs(this.frame, this.#once(node, this.#parse(node)), node.type, false, loose);
      case "parses":
        return this.#parse(node);
      case "calendar":
        return js`${this.frame.helper("calendarPart")}(${this.code(node.operands[0])}, ${node.zone}, ${node.part})`;
      case "reaches":
        return js`${this.frame.helper("reaches")}(${this.#arguments(node.operands)}, ${holes.value("value", js`${node.to}`)})`;
    }
  }

  /** Code that says whether the condition is `wanted`. */
  #test(node: Expression, wanted: boolean, least: number): Code {
    const compare = (left: Code, right: Code): Code =>
      bracket(wanted ? js`${left} === ${right}` : js`${left} !== ${right}`, COMPARISON, least);
    const signed = (call: Code): Code => (wanted ? call : js`!${call}`);
    switch (node.op) {
      case "has":
        return bracket(
          js`${this.code(node.operands[0], SUM, true)} ${wanted ? js`!=` : js`==`} null`,
          COMPARISON,
          least,
        );
      case "equals": {
        const loose = node.operands.some((operand) => this.#isPlainLiteral(operand));
        return compare(this.code(node.operands[0], SUM, loose), this.code(node.operands[1], SUM, loose));
      }
      case "is":
        if (node.kind === "string" || node.kind === "bool") {
          const name = node.kind === "bool" ? "boolean" : "string";
          return compare(js`typeof ${this.code(node.operands[0], UNARY, true)}`, js`${name}`);
        }
        if (node.kind === "list") return signed(js`Array.isArray(${this.code(node.operands[0], CHOICE, true)})`);
        return signed(
          this.#call(({ number: "isNumber", int: "isInteger", dict: "isDict" } as const)[node.kind], node.operands),
        );
      case "closed": {
        const others = isArgs(node.operands[0]) ? this.frame.hasOtherArguments() : undefined;
        if (!others) {
          const keys = this.#constant("keys", node.operands[0], js`${node.keys}`);
          return signed(js`${this.frame.helper("isClosed")}(${this.code(node.operands[0])}, ${keys})`);
        }
        const outside = [...this.frame.argumentVariables].filter(([name]) => !node.keys.includes(name));
        const isOpen = join([others, ...outside.map(([, variable]) => js`${variable} != null`)], " || ");
        const open = bracket(isOpen, outside.length > 0 ? OR : CALL, wanted ? UNARY : least);
        return wanted ? js`!${open}` : open;
      }
      default:
        return signed(this.code(node, UNARY));
    }
  }

  #call(helper: Helper, operands: readonly Expression[], loose = false): Code {
    return js`${this.frame.helper(helper)}(${this.#arguments(operands, loose)})`;
  }

  #arguments(operands: readonly Expression[], loose = false): Code {
    return commas(operands.map((operand) => this.code(operand, CHOICE, loose)));
  }

  #arithmetic([left, right]: readonly [Expression, Expression], sign: Code, precedence: number, least: number): Code {
    return bracket(js`${this.code(left, precedence)} ${sign} ${this.code(right, precedence + 1)}`, precedence, least);
  }

  #search([text, part]: readonly [Expression, Expression], method: Code): Code {
    return js`${this.code(text, CALL, this.#isPlainLiteral(part))}.${method}(${this.code(part)})`;
  }

  #match({ op, pattern, operands: [text] }: ExpressionOf<"matches" | "glob">): Code {
    const frame = this.frame;
    if (op === "matches" && isNativeRegex(pattern)) {
      return js`${this.#constant("pattern", text, js`new RegExp(${pattern})`)}.test(${this.code(text, CHOICE, true)})`;
    }
    const compile = frame.helper(op === "glob" ? "compileGlob" : "compileRegex");
    return js`${this.#constant(op, text, js`${frame.helper("onFirstUse")}(${compile}, ${pattern})`)}(${this.code(text)})`;
  }

  #membership(item: Expression, list: Expression): Code {
    const { shared } = this.frame;
    const entries = this.#literalOf(list);
    if (Array.isArray(entries)) {
      const sought = this.code(item, CHOICE, isPlain(entries));
      if (entries.length > 0 && entries.length <= LONGEST_CHAIN && !this.frame.takesCall) {
        const temporary = this.frame.temporary();
        const first = js`(${temporary} = ${sought})`;
        const tests = entries.map((entry, index) => js`${index === 0 ? first : temporary} === ${entry}`);
        return js`(${join(tests, " || ")})`;
      }
      if (entries.length <= LONGEST_SCAN) return js`${this.code(list)}.includes(${sought})`;
      const set = (): Code => js`new Set(${entries})`;
      return list.op === "definition"
        ? js`${shared.constant(`$${list.name}$set`, set)}.has(${sought})`
        : js`${this.#constant("set", list, set())}.has(${sought})`;
    }
    // A mistyped item reads as the empty string, so only a search for other text can leave the items as they are.
    const sought = this.#literalOf(item);
    if (typeof sought === "string" && sought !== "" && isPlain(sought)) {
      return js`${this.code(list, CALL, true)}.includes(${this.code(item)})`;
    }
    if (this.#items.size === 0 || freeVariables(list).length > 0) {
      return js`${this.code(list, CALL)}.includes(${this.code(item)})`;
    }
    const set = this.frame.remember(
      `set ${JSON.stringify(list)}`,
      `items_${expressionName(list)}`,
      js`new Set(${this.code(list)})`,
    );
    return js`${set}.has(${this.code(item)})`;
  }

  #quantifier({ op, variable: name, operands: [list, body] }: ExpressionOf<keyof typeof LOOPS>): Code {
    const items = this.code(list, CHOICE, isRead(list) && op !== "filter");
    const type: Type = itemType(typeOf(list));
    const isChecked = type !== "data" && (!isRead(list) || (list.op === "field" && !list.optional));
    const variable = identifier(this.#items.size === 0 ? "item" : `item${this.#items.size + 1}`);
    this.#items.set(name, { variable, type, isChecked });
    const test = this.code(body);
    this.#items.delete(name);
    return js`${this.frame.helper(LOOPS[op])}(${items}, (${variable}) => ${test})`;
  }

  #parse({ op, shape, operands }: ExpressionOf<"parse" | "parses">): Code {
    const frame = this.frame;
    const [text] = operands;
    if (op === "parse" && text.op === "literal" && "as" in shape && shape.as === "path") {
      const fixed = this.#constant("path", text, js`${frame.shared.parser(shape)}.fixed(${text.value})`);
      return js`${fixed}(${frame.input("call")})`;
    }
    const parser = frame.holes.value("parser", frame.shared.parser(shape));
    const value = this.code(text, CHOICE, typeOf(text) === "string");
    return js`${parser}.${identifier(op)}(${value}, ${frame.input("call")})`;
  }

  #definition(name: string): Code {
    const frame = this.frame;
    const value = frame.shared.definitions.get(name) as Expression;
    if (value.op === "literal") {
      if (!Array.isArray(value.value)) return this.code(value);
      return frame.shared.constant(`$${name}`, () => js`${value.value}`);
    }
    const callable = frame.shared.callables.get(name) ?? declareDefinition(frame.shared, name, value);
    const inputs = callable.inputs.map((input) => frame.input(input));
    const call = js`${callable.name}(${commas(inputs)})`;
    return this.#items.size > 0 || frame.isRepeated(name) ? frame.remember(name, `$${name}$result`, call) : call;
  }

  #once(node: Expression, code: Code): Code {
    if (freeVariables(node).length > 0) return code;
    const name = `${node.op === "parse" ? "parsed" : "value"}_${expressionName(node)}`;
    return this.frame.remember(JSON.stringify(node), name, code);
  }

  /** Named after its subject, unless guards on other subjects may share the function. */
  #constant(role: string, subject: Expression, value: Code): Code {
    const { holes, takesCall } = this.frame;
    return holes.constant(holes.freshName(takesCall ? role : `${role}_${expressionName(subject)}`), value);
  }

  #literalOf(node: Expression): Scalar | readonly Scalar[] | undefined {
    const value = node.op === "definition" ? (this.frame.shared.definitions.get(node.name) as Expression) : node;
    return value.op === "literal" ? value.value : undefined;
  }

  #isPlainLiteral(node: Expression): boolean {
    const value = this.#literalOf(node);
    return value !== undefined && isPlain(value);
  }
}

function declareDefinition(shared: ModuleScope, definition: string, value: Expression): Callable {
  const frame = new Frame(shared, [value], { prefix: `$${definition}$` });
  const body = fill(frame.body(new Translator(frame).code(value)), frame.holes.all);
  const callable = { name: identifier(`$${definition}`), inputs: [...frame.inputs].sort() };
  const head = js`const ${callable.name} = (${commas(callable.inputs.map(identifier))}) =>`;
  shared.declarations.push(lines([...declareConstants(frame.holes.all), js`${head} ${body};`]));
  shared.callables.set(definition, callable);
  return callable;
}
