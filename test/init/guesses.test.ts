import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checkManifest } from "../../compiler/index.js";
import { draftManifest } from "../../toolchain/init/draft.js";
import { purposeOf } from "../../toolchain/init/effect.js";
import { guessManifest } from "../../toolchain/init/guess.js";
import { toToolList } from "../../toolchain/init/tool-list.js";
import { hasShared, sharedPath } from "../support/shared.js";
import { tool } from "./office.js";

test.each([
  ["read", "web_search s3_object_read get_commit commit_get slack_list_channels listPullRequests git_log order_list"],
  ["read", "kunden_suchen buscar_productos mcp__delete__list_files"],
  ["create", "write_file createDirectory log_workout"],
  ["change", "cart_remove_item git_checkout mark_as_read resolve_issue"],
  ["send", "add_issue_comment post_read_receipt API-post-page post_update"],
  ["grant", "add_collaborator share_folder"],
  ["pay", "send_money create_payout return_order_items"],
  ["buy", "check_out create_order"],
  ["destroy", "list_delete get_and_delete supprimer_fichier"],
  ["account", "update_password add_ssh_key modify_user_address"],
  ["login", "log_in submit_verification_code"],
  ["run", "execute_query"],
  ["unknown", "frobnicate get_and_frob"],
])("the effect is %s for %s", (effect, names) => {
  for (const name of names.split(" ")) {
    expect([name, purposeOf({ name, schema: {}, annotations: {} }).effect]).toEqual([name, effect]);
  }
});

test.each([
  [{ name: "weather", description: "Returns the forecast." }, "read"],
  [{ name: "cleanup", description: "Lists and deletes old files." }, "destroy"],
  [{ name: "list_push", description: "Appends to a list." }, "send"],
  [{ name: "return_items", description: "Return some items." }, "pay"],
  [{ name: "flip_status", description: "Flips the status." }, "unknown"],
  [{ name: "geocode", description: "Convert an address to coordinates." }, "read"],
  [tool("query", { sql: "" }), "run"],
  [tool("fetch", { url: "", method: "" }), "send"],
  [tool("get_tabs", { action: { enum: ["list", "close"] } }), "unknown"],
])("%j has the effect %s", (listed, effect) => {
  expect(purposeOf(toToolList([listed])[0]).effect).toBe(effect);
});

test("free text is free, and whatever may name a destination is not", () => {
  const params = {
    channel: "",
    peer: { type: "integer" },
    text: "",
    when: { type: "string", format: "date-time" },
    data: { type: "object" },
  };
  const tools = [
    tool("post_update", params),
    tool("grant_access", { subject: "" }),
    tool("write_query", { query: "" }),
  ];
  const actions = Object.values(guessManifest(toToolList(tools)).document.actions);
  const free = actions.flatMap(({ params }) => Object.keys(params).filter((name) => params[name].source === "any"));
  expect(free).toEqual(["text", "when"]);
});

test("a description says what a param of an unknown name is for, but frees no program", () => {
  const described = (description) => ({ type: "string", description });
  const params = {
    what: described("The text to show"),
    whom: described("Email address of the guest"),
    bags: { type: "integer", description: "The number of bags" },
    script: described("The body of the script"),
  };
  const { what, whom, bags, script } = guessManifest(toToolList([tool("create_job", params)])).document.actions
    .create_job.params;
  expect([what.source, whom.kind, bags.source, script.source]).toEqual(["any", "person", "any", undefined]);
});

test("only a plain web address gets the type url, which refuses what it cannot parse", () => {
  const nested = { type: "object", properties: { url: { type: "string" } }, required: ["url"] };
  const inner = { name: "fetch_many", inputSchema: { properties: { request: nested }, required: ["request"] } };
  const tools = toToolList([
    tool("fetch", { url: "" }),
    tool("git_clone", { url: "" }),
    tool("call", { endpoint: "" }),
    inner,
  ]);
  const { policy } = checkManifest(draftManifest(tools, "ahc.yaml").text);
  const types = Object.fromEntries(policy.actions.map(({ name, params }) => [name, params[0].type]));
  expect(types).toEqual({ fetch: "url", git_clone: "str", call: "str", fetch_many: "dict" });
});

test("each guess is explained where it is written", () => {
  const { text } = draftManifest(toToolList([tool("send_note", { to: "" })]), "ahc.yaml");
  expect(text).toContain("action_class: external_boundary # It sends or publishes.");
  expect(text).toMatch(/to: \{.*kind: person\} # A person or an address\./);
});

test.skipIf(!hasShared).each(["airline", "retail"])("tau-bench's %s tools draft without a warning", (name) => {
  const tools = toToolList(JSON.parse(readFileSync(sharedPath(`tau-bench/${name}.tools.json`), "utf8")));
  expect(checkManifest(draftManifest(tools, "ahc.yaml").text).diagnostics).toEqual([]);
});
