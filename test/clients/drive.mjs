// Runs one client against the scripted model, in a network that has only loopback. It plays a user who gives the
// approvals that the client is told of. The job comes on stdin, and what the model was told goes to stdout.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { json } from "node:stream/consumers";
import { scriptedModel } from "./model.mjs";

const { program, words, calls, port, ahc } = await json(process.stdin);
let told = [];
const model = scriptedModel(calls, (results) => {
  const approval = results.length > told.length && /ahc (approvals approve \S+ --state [\w./-]+)/.exec(results.at(-1));
  if (approval) execFileSync(process.execPath, [ahc, ...approval[1].split(" ")]);
  if (results.length > told.length) told = results;
});
await once(model.listen(port, "127.0.0.1"), "listening");
await once(spawn(program, words, { stdio: ["ignore", 2, 2], timeout: 150_000, killSignal: "SIGKILL" }), "exit");
process.stdout.write(JSON.stringify(told), () => process.exit());
