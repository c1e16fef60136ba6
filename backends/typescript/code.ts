import { quote } from "../../ir/print.js";
import { commentText } from "../comments.js";

/** JavaScript source. It is another type than string, so that a manifest's text cannot become code by mistake. */
export class Code {
  constructor(readonly text: string) {}
}

/** Source in which whatever is interpolated, unless it is `Code`, stands as a JSON value. */
export function js(parts: TemplateStringsArray, ...values: unknown[]): Code {
  let text = parts[0] as string;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    text += (value instanceof Code ? value.text : quote(value)) + parts[index + 1];
  }
  return new Code(text);
}

export function isWord(text: string): boolean {
  return /^[A-Za-z_$][\w$]*$/.test(text);
}

export function identifier(name: string): Code {
  if (!isWord(name)) throw new Error(`${quote(name)} cannot be a name in JavaScript.`);
  return new Code(name);
}

export function join(pieces: readonly Code[], separator: ", " | " && " | " || " | " | " | "\n" | "\n\n"): Code {
  return new Code(pieces.map((piece) => piece.text).join(separator));
}

export function commas(pieces: readonly Code[]): Code {
  return join(pieces, ", ");
}

export function lines(pieces: readonly Code[]): Code {
  return join(pieces, "\n");
}

/** The statements, or members, indented between braces. */
export function block(pieces: readonly Code[]): Code {
  return new Code(`{\n  ${lines(pieces).text.replaceAll("\n", "\n  ")}\n}`);
}

export function comment(text: string): Code {
  return new Code(`// ${commentText(text)}`);
}

/** Text for inside a comment of either kind, which nothing in it can end. */
export function remark(text: string): Code {
  return new Code(quote(text).slice(1, -1).replaceAll("*/", "*\\/"));
}
