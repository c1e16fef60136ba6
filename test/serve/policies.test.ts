import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fileStore } from "../../runtime/index.js";
import { loadManifest } from "../../server/manifest.js";
import { manifest, SHOP } from "../runtime/support.js";
import { scratchFolder } from "../support/cli.js";
import { serve } from "./support.js";

const limit = (amount) => `rules: [{id: limit, actions: [refund], when: args.amount > ${amount}, verdict: deny}]`;

test("a rollback needs no file, and holds through a restart until the manifest changes or is reloaded", async () => {
  const folder = scratchFolder();
  const root = manifest(`include: [./limit.yaml]${SHOP}`);
  writeFileSync(join(folder, "ahc.yaml"), root);
  const setLimit = (amount) => writeFileSync(join(folder, "limit.yaml"), limit(amount));
  const load = () => loadManifest(join(folder, "ahc.yaml"));
  let server: Awaited<ReturnType<typeof serve>>;
  const restart = async () => {
    await server?.close();
    server = await serve(SHOP, { policies: await load(), load, store: fileStore(join(folder, "store")) });
  };
  const verdicts = async () => {
    const [request, session] = [{ tool: "refund", args: { amount: 2 } }, await server.open()];
    return [(await server.decide(request)).verdict, (await session.post("check", request)).body.verdict].join();
  };

  setLimit(1);
  await restart();
  const strict = (await server.agent("GET /v1/policy")).body.hash;
  setLimit(5);
  const loose = (await server.operator("POST /v1/reload")).body.hash;
  expect((await server.viewer("GET /v1/policies")).body).toMatchObject({
    live: loose,
    policies: [{ hash: loose }, { hash: strict }],
  });
  expect((await server.viewer(`GET /v1/policies/${strict.slice(0, 8)}`)).body.sources).toEqual([
    { file: "ahc.yaml", text: root },
    { file: "limit.yaml", text: limit(1) },
  ]);
  const rollBack = (body?) => server.operator(`POST /v1/policies/${strict}/rollback`, body);
  expect([(await rollBack({ from: strict })).status, await verdicts()]).toEqual([409, "allow,allow"]);
  expect((await rollBack({ from: loose })).body).toMatchObject({ hash: strict, rolledBackFrom: loose });
  expect(await verdicts()).toBe("deny,deny");
  await restart();
  expect(await verdicts()).toBe("deny,deny");
  await server.operator("POST /v1/reload");
  await restart();
  expect(await verdicts()).toBe("allow,allow");
  await rollBack();
  setLimit(6);
  await restart();
  expect(await verdicts()).toBe("allow,allow");
  expect((await server.operator("POST /v1/policies/0123456789/rollback")).status).toBe(404);
});
