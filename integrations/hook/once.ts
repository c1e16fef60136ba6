// Decides one event where there is no resident. It is a process of its own, so that the hook can stop it in time.

import { buffer } from "node:stream/consumers";
import { Handler } from "./handler.js";
import { unpackMessage } from "./invocation.js";

const handler = new Handler(JSON.parse(process.env.AHC_RESIDENT_STORE ?? ""));
const outcome = await handler.handle(...unpackMessage(await buffer(process.stdin)));
await handler.close();
process.stdout.write(JSON.stringify(outcome), () => process.exit());
