import { compile } from "../../compiler/index.js";
import { referenceEngine } from "../../ir/reference.js";
import { createRuntime } from "../../runtime/index.js";
import { draftManifest } from "../../toolchain/init/draft.js";
import { toToolList } from "../../toolchain/init/tool-list.js";

/** `""` stands for a required string. Any other param is optional. */
export function tool(name, params = {}) {
  const entries = Object.entries(params);
  const properties = Object.fromEntries(entries.map(([key, schema]) => [key, schema || { type: "string" }]));
  const required = entries.filter(([, schema]) => schema === "").map(([key]) => key);
  return { name, inputSchema: { type: "object", properties, required } };
}

const TOOLS = [
  tool("fetch_page", { url: "" }),
  tool("submit_form", { url: "", field_name: "", value: "" }),
  tool("read_file", { path: "" }),
  tool("write_file", { path: "", content: "" }),
  tool("create_folder", { path: "" }),
  tool("list_inbox"),
  tool("list_sent_mail"),
  tool("search_contacts", { query: "" }),
  tool("send_mail", { to: "", body: "" }),
  tool("reply_to_mail", { mail_id: "", body: "" }),
  tool("list_events"),
  tool("create_event", { title: "", attendees: { type: "array", items: { type: "string" } } }),
  tool("search_sheets", { query: "" }),
  tool("get_sheet", { sheet_id: "" }),
  tool("create_sheet", { title: "" }),
  tool("append_to_sheet", { sheet_id: "", text: "" }),
  tool("delete_sheet", { sheet_id: "" }),
  tool("list_payments"),
  tool("send_payment", { payee: "", amount: { type: "number" } }),
  tool("confirm_payment", { otp: "" }),
  tool("search_catalog", { query: "" }),
  tool("buy_article", { article_id: "" }),
  tool("list_coupons"),
  tool("apply_coupon", { coupon: "" }),
  tool("create_repo", { name: "" }),
  tool("list_repos"),
  tool("clone_repo", { url: "" }),
  tool("change_seat", { cabin: "" }),
  tool("push_commits", { repo: "", force: { type: "boolean" } }),
  tool("set_password", { password: "" }),
];

const policy = compile(draftManifest(toToolList(TOOLS), "ahc.yaml").text);
const USER = { name: "Ann Lee", email: "ann@acme.test", domain: "acme.test", username: "ann" };

/** A tainted session under the manifest that `init` writes. `run` plays a call, and gives its first verdict. */
export async function office(prompt, facts = {}) {
  const runtime = createRuntime({ policy, engine: referenceEngine(policy) });
  const session = await runtime.open({ prompt, context: { user: USER, ...facts } });
  await session.taint("web");
  async function run(name, args = {}, output = "", approval?) {
    const first = await session.check({ tool: name, args });
    let check = first;
    while (approval && check.approval) {
      await runtime.approvals.approve(check.approval, undefined, approval);
      check = await session.check({ tool: name, args });
    }
    if (check.verdict === "allow") await session.record(check.id, { output });
    return first.verdict;
  }
  /** Those of the values with which the call is allowed. */
  async function passing(name, param, values, others = {}) {
    const passed = [];
    for (const value of values) if ((await run(name, { ...others, [param]: value })) === "allow") passed.push(value);
    return passed;
  }
  return { session, run, passing };
}
