import { expect, test } from "vitest";
import { compile, compileFile } from "../../compiler/index.js";
import { sampleRequests } from "../../equivalence/generators/requests.js";
import { referenceEngine } from "../../ir/reference.js";
import { matrix } from "../../toolchain/matrix.js";
import { DESK } from "./support.js";

function cellsOf(options, action) {
  const policy = compile(DESK);
  const { callers, rows } = matrix(policy, { channel: "tickets", ...options });
  const column = callers.findIndex(({ trust }) => trust === policy.callers.userLevel);
  return rows.find((row) => row.action === action).cells[column];
}

test("a cell has the verdict, and what the arguments can make of it", () => {
  const { verdict, exceptions } = cellsOf({ profile: "everything" }, "refund").clean;
  expect(verdict).toBe("allow");
  expect(exceptions.map(({ verdict, rule }) => `${verdict} ${rule}`)).toEqual([
    "deny unknown_cost",
    "deny per_session",
    "replan per_session",
    "ask large-refund",
  ]);
  expect(cellsOf({ profile: "triage" }, "refund").clean).toMatchObject({ reason: "NOT_IN_PROFILE", exceptions: [] });
  expect(cellsOf({}, "refund").clean.exceptions.map(({ reason }) => reason)).toContain("NOT_IN_PROFILE");
  expect(cellsOf({}, "send_email").tainted).toMatchObject({ verdict: "deny", reason: "TAINT_CONTAINMENT_VIOLATION" });
});

test("a budget alone makes no cell conditional", () => {
  const policy = compile(`${DESK}budgets: {max_actions_per_session: 9}`);
  const { rows } = matrix(policy, { channel: "tickets", profile: "everything" });
  const conditional = rows.filter(({ cells }) => cells.at(-1).clean.conditional).map(({ action }) => action);
  expect(conditional).toEqual(["refund", "send_email"]);
});

test.each(["support", "devops", "clinic", "finance"])("no call to %s gets a verdict that its cell lacks", (name) => {
  const policy = compileFile(`manifests/${name}.yaml`);
  const { decide } = referenceEngine(policy);
  const { callers, rows } = matrix(policy, { channel: "web" });
  let checked = 0;
  for (const request of sampleRequests(policy, 150, 1)) {
    for (const [column, caller] of callers.entries()) {
      for (const [state, taint] of Object.entries({ clean: [], tainted: ["web"] })) {
        const sessionFacts = { ...request?.sessionFacts, granted: [] };
        const { action, reason, verdict } = decide({
          ...request,
          actor: null,
          trust: null,
          ...caller,
          taint,
          sessionFacts,
        });
        if (!action || /^SCHEMA|^CONTEXT|^INVALID|^ENGINE/.test(reason)) continue;
        const cell = rows.find((row) => row.action === action).cells[column][state];
        expect([cell, ...cell.exceptions].map((outcome) => outcome.verdict)).toContain(verdict);
        checked++;
      }
    }
  }
  expect(checked).toBeGreaterThan(100);
});
