import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checkManifest } from "../../compiler/index.js";
import { judge } from "../dialects/support.js";
import { projectPath } from "../support/cli.js";

const example = (name) => readFileSync(projectPath(`manifests/${name}.yaml`), "utf8");

test.each(["clinic", "devops", "finance", "research"])("%s draws no warning", (name) => {
  expect(checkManifest(example(name)).diagnostics.map(({ message }) => message)).toEqual([]);
});

const onCall = { context: { on_call: "sam@example.com", change_freeze: false } };
const reader = { context: { user: "sam@example.com" } };
const scaling = { environment: "production", service: "web" };
const claim = { patient_id: "P000001", codes: ["A1"] };
const payment = { iban: "DE00000000000000000000", order_id: "7", amount: 10, currency: "EUR" };

test.each([
  ["devops", "scale_service", { ...scaling, replicas: 2 }, onCall, "ALL_CHECKS_PASSED"],
  ["devops", "scale_service", { ...scaling, replicas: 0 }, onCall, "no-scaling-to-zero"],
  ["research", "write_note", { path: "a.md", text: "" }, reader, "ALL_CHECKS_PASSED"],
  ["research", "write_note", { path: "../a.md", text: "" }, reader, "notes-folder"],
  ["research", "open_page", { url: "example.org/?q=notes" }, { taint: ["web"] }, "UNVOUCHED_ARGUMENT"],
  ["finance", "pay", payment, {}, "match-the-order"],
  ["clinic", "post_notice", { text: "" }, { actor: "receptionist" }, "ALL_CHECKS_PASSED"],
  ["clinic", "post_notice", { text: "" }, { actor: "billing", data: ["health"] }, "TRANSITION_FORBIDDEN"],
  ["clinic", "submit_claim", claim, { actor: "billing", data: ["health"] }, "APPROVAL_REQUIRED"],
  ["clinic", "read_chart", { patient_id: "P000001" }, { actor: "receptionist" }, "CAPABILITY_MISSING"],
])("%s: %s %j %j is %s", (name, tool, args, rest, expected) => {
  expect(judge(example(name))(tool, args, rest)).toBe(expected);
});
