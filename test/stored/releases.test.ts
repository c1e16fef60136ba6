import { chmodSync, cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadManifest } from "../../index.js";
import { auditLog, createRuntime, fileStore, loadBuilt, verifyAuditLog } from "../../runtime.js";
import { projectPath, scratchFolder } from "../support/cli.js";

// Each folder holds what one release stored, and is never edited. Its session, under manifests/support.yaml, read a
// ticket that names the orders A1 and B2, found that A1 is the customer's, and refunded 60 of it.

const FIXTURES = projectPath("test/stored/fixtures");
const key = "the key of the stored fixtures";
const clock = () => Date.UTC(2027, 0, 2);

function copyOf(release) {
  const folder = scratchFolder();
  cpSync(join(FIXTURES, release), folder, { recursive: true });
  for (const name of readdirSync(folder, { recursive: true })) chmodSync(join(folder, name), 0o700);
  return (name) => join(folder, name);
}

async function expectWhole(session) {
  const refund = async (order_id, amount) =>
    (await session.check({ tool: "refund", args: { order_id, amount } })).reason;
  expect(await refund("B2", 1)).toBe("UNVOUCHED_ARGUMENT");
  expect(await refund("A1", 41)).toBe("RULE_MATCHED");
  expect(await refund("A1", 40)).toBe("ALL_CHECKS_PASSED");
}

describe.each(readdirSync(FIXTURES))("what %s stored", (release) => {
  test("a session in files goes on under its built policy, and its log too", async () => {
    const path = copyOf(release);
    const facilities = { store: fileStore(path("store")), audit: auditLog(path("audit.jsonl"), { key }), clock };
    await expectWhole(await createRuntime({ ...(await loadBuilt(path("built"))), ...facilities }).resume("stored"));
    expect(await verifyAuditLog(path("audit.jsonl"), { key })).toMatchObject({ intact: true, records: 6 });
  });

  if (release !== "0.1.0")
    test("its history is read", async () => {
      const path = copyOf(release);
      const { history } = createRuntime({
        ...(await loadBuilt(path("built"))),
        store: fileStore(path("store")),
        clock,
      });
      const { events } = await history.list({ kind: "call" });
      expect(events.map(({ args }) => args)).toContainEqual({ order_id: "A1", amount: 60 });
    });

  test("a checkpoint is restored", async () => {
    const path = copyOf(release);
    const runtime = createRuntime({ ...(await loadBuilt(path("built"))), clock });
    await expectWhole(await runtime.restore(readFileSync(path("checkpoint.json"), "utf8"), { key }));
  });
});

// This session paid each payee 60, tried the PIN nine times, flipped up, was quoted 7 for K1, and pinged.
test("every kind of counter that 0.1.0 stored counts on, under its manifest compiled anew", async () => {
  const path = copyOf("0.1.0/counters");
  const runtime = createRuntime({ ...(await loadManifest(path("ahc.yaml"))), store: fileStore(path("store")), clock });
  const session = await runtime.resume("stored");
  const verdict = async (tool, args) => (await session.check({ tool, args })).verdict;
  const twice = async (tool, args) => [await verdict(tool, args), await verdict(tool, args)];
  for (const to of ["Ann", "Müller".normalize("NFD"), "Zoë".normalize("NFC"), "x".repeat(81)])
    expect(await twice("pay", { to, amount: 40 })).toEqual(["allow", "deny"]);
  expect(await twice("pay", { to: "Bo", amount: 40 })).toEqual(["allow", "allow"]);
  expect(await twice("try_pin", { pin: 1234 })).toEqual(["allow", "deny"]);
  expect(await twice("flip", { up: true })).toEqual(["allow", "deny"]);
  expect(await twice("ping", {})).toEqual(["allow", "deny"]);
  expect(await verdict("buy", { item: "K1", price: 7 })).toBe("allow");
  expect(await verdict("buy", { item: "K1", price: 6 })).toBe("deny");
  await runtime.close();
});
