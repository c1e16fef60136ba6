// Needs a server: ahc serve examples/ahc.yaml. Any adapter takes this runtime and session too.
import { connect } from "ahc-policy/client";
import { prompt, shop, turns } from "./shop.mjs";

const runtime = connect();
const session = await runtime.open({ prompt });
const tools = Object.fromEntries(shop.map(({ name, run }) => [name, session.guard(name, run)]));

for (const [name, args] of turns.flat())
  await tools[name](args).catch(({ check }) => console.log(`stopped: ${check.verdict}`));
await session.end();
