/**
 * Runs inside QuickJS, before the program. `send` and `finish` are the worker's, and take text. The program can
 * reach neither, and by changing a built-in that this uses it can only confuse itself.
 */
export const PRELUDE = `(send, finish) => {
  const { parse, stringify } = JSON;
  const pending = [];
  let oldest = 0;

  const toolNamed = (name) => (args = {}) =>
    new Promise((resolve, reject) => {
      send(stringify(name), stringify(args) ?? "null");
      pending.push({ resolve, reject });
    });

  const describe = (error) => {
    if (error === null) return { message: "out of memory" };
    if (!(error instanceof Error)) return { message: typeof error === "string" ? error : stringify(error) };
    const line = /program:(\\d+)/.exec(error.stack)?.[1];
    return { reason: error.reason, name: error.name, message: error.message, line };
  };

  return {
    start(program, input, names) {
      const listed = Object.fromEntries(parse(names).map((name) => [name, toolNamed(name)]));
      // The policy answers for a name that is not listed, as it would outside a program.
      const isTool = (name) => typeof name === "string" && !(name in listed) && name !== "then" && name !== "toJSON";
      const tools = new Proxy(listed, { get: (_, name) => (isTool(name) ? toolNamed(name) : listed[name]) });
      (async () => finish("value", stringify(await program(tools, parse(input))) ?? "null"))()
        .catch((error) => finish("error", stringify(describe(error))))
        .catch(() => finish("error", "{}"));
    },
    answer(json, error) {
      const { resolve, reject } = pending[oldest];
      pending[oldest++] = undefined;
      if (error !== undefined) reject(Object.assign(new Error(), parse(error)));
      else resolve(json === undefined ? undefined : parse(json));
    },
  };
}`;
