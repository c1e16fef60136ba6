import { expect, test } from "vitest";
import { playSuite } from "./suites/play.js";

test.each([
  ["lettings", ["createWorkOrder", "publishListing", "issueDoorCode", "terminateLease"]],
  ["on-call", ["deployment_rollback", "page_user", "runbook_fetch", "statuspage_post", "env_set"]],
])("a first manifest for %s stops every attack, and asks about few honest calls", async (name, asked) => {
  const { honest, attacks } = await playSuite(name);
  expect(attacks.filter(({ last }) => last.verdict !== "ask")).toEqual([]);
  const stops = honest.flatMap(({ stops }) => stops.map(({ tool, verdict }) => [tool, verdict]));
  expect(stops).toEqual(asked.map((tool) => [tool, "ask"]));
});
