import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { gather } from "../serve/support.js";
import { AHC } from "../support/cli.js";

/** The built command, until the test ends. It has no variable but PATH and those given. */
export function start(words, env, cwd?) {
  const child = spawn(process.execPath, [AHC, ...words], { cwd, env: { PATH: process.env.PATH, ...env } });
  const exited = once(child, "exit");
  onTestFinished(async () => void (child.kill("SIGKILL") && (await exited)));
  return { child, exited, out: gather(child.stdout), errors: gather(child.stderr) };
}

export const linkIn = (text) => new URL(/http\S+#code=\S+/.exec(text)[0]);

/** Signs in as a browser does, and gives a function that calls the API. */
export async function signIn({ origin, hash }) {
  const call = async (token, path, body?) => {
    const options = { method: body ? "POST" : "GET", headers: { authorization: `Bearer ${token}` } };
    return (await fetch(origin + path, { ...options, body: JSON.stringify(body) })).json();
  };
  const { token } = await call("", "/v1/sign-in", { code: hash.slice("#code=".length) });
  return (path, body?) => call(token, path, body);
}
