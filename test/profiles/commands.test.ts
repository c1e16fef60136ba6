import { expect, test } from "vitest";
import { connect, fixture, MANIFEST, textOf, workplace } from "../proxy/support.js";

const PROFILES = `${MANIFEST}
profiles:
  reading: {actions: ["@read_only"]}
  paying: {actions: ["@read_only", pay]}
linking: [{when: tainted, profile: reading}, {profile: paying}]
`;

test("the proxy lists the opening profile's tools, and an operator narrows its session from the command line", async () => {
  const place = workplace({ "ahc.yaml": PROFILES });
  const { client, call } = await connect("old", ["--state", "state", "--session", "s", ...fixture()], { place });
  const listed = async () => (await client.listTools()).tools.map(({ name }) => name);
  const sessions = (...args) => place.ahc(["sessions", ...args, "--state", "state"]);
  const opening = await listed();
  expect([opening.includes("fetch"), opening.includes("send")]).toEqual([true, false]);
  expect(textOf(await call("send"))).toContain("NOT_IN_PROFILE");

  expect(sessions("block", "--all", "py")).toMatchObject({ status: 2, stderr: expect.stringContaining('"pay"') });
  expect(sessions("block", "--all", "pay", "--for", "1h").stdout).toBe("Blocked pay in all sessions for 1h.\n");
  expect(textOf(await call("pay", { amount: 1 }))).toContain("ACTION_BLOCKED");
  expect(sessions("unblock", "--all", "pay").status).toBe(0);
  expect((await call("pay", { amount: 1 })).isError).toBeUndefined();
  expect(sessions("pin", "s", "reading").status).toBe(0);
  expect(textOf(await call("pay", { amount: 1 }))).toContain("NOT_IN_PROFILE");
  expect(await listed()).toEqual(opening);
});
