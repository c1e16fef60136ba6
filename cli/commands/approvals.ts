import type { Command, Option } from "commander";
import { APPROVAL_STATUSES } from "../../runtime/approvals/view.js";
import { ApprovalRefused, Approvals, type ApprovalView } from "../../runtime/index.js";
import { printable } from "../../toolchain/table.js";
import { defineCommand, option, type ValuesOf, withOptions } from "../command.js";
import { CREDENTIAL_FILE, readCredential } from "../credential.js";
import { EXIT_FINDING, findingIf } from "../failure.js";
import { orLastUsed } from "../history.js";
import { AS_JSON, wholeNumber } from "../options.js";
import { operate, type StateOptions, withStateOptions } from "../state.js";

const LIST = [
  option("--status <status>", "show these instead, past ones too", APPROVAL_STATUSES),
  option("--session <id>", "only this session's"),
  option("--tool <name>", "only those of this tool or action"),
  option("--rule <id>", "only those of this rule"),
  option("--limit <number>", "at most so many (default: 100 past ones)", wholeNumber(1, 100_000)),
  AS_JSON,
];
const WAIT = [option("--timeout <seconds>", "wait no longer than this", wholeNumber(0, 1_000_000)), AS_JSON];
const REJECTING = [
  option("--note <text>", "for the agent, which reads it when it tries the call again"),
  CREDENTIAL_FILE,
  AS_JSON,
];
const APPROVING = [option("--remember", "let its unvouched values pass for the rest of the session"), ...REJECTING];
type Options = ValuesOf<typeof LIST | typeof WAIT | typeof APPROVING> & StateOptions;

function atDesk(
  options: StateOptions,
  work: (approvals: Approvals) => Promise<string>,
  mayCreate = false,
): Promise<void> {
  const run = operate(options, async (facilities) => console.log(await work(new Approvals(facilities))), mayCreate);
  return run.catch(findingIf(ApprovalRefused));
}

/** The call is shown whole, as that is what a person agrees to. */
function render(approval: ApprovalView): string {
  const { id, status, session, tool, args, context, rule, reason, message, written, approvedBy, expires } = approval;
  const details = {
    call: args ? `${tool} ${JSON.stringify(args)}` : tool,
    context: context && JSON.stringify(context),
    session,
    why: `${rule ?? reason}: ${message}`,
    rule: written?.file && `${written.file}:${written.line}`,
    holds: approval.memo && `for the rest of the session, for the same ${approval.memo.subject}`,
    needs: approval.waitingFor.join(", "),
    agreed: approvedBy.map(({ name }) => name).join(", "),
    refused: approval.rejectedBy?.name,
    note: approval.note,
    remember: approval.remember && "its values, for the rest of the session",
    expires:
      approval.open && `${new Date(expires * 1000).toISOString()}, in ${Math.ceil(approval.secondsLeft / 60)} min`,
  };
  const lines = Object.entries(details).flatMap(([name, text]) =>
    text ? `  ${name.padEnd(8)} ${printable(text)}` : [],
  );
  return [`${id} ${status}`, ...lines].join("\n");
}

function list(options: Options): Promise<void> {
  return atDesk(orLastUsed(options), async (approvals) => {
    const { status, session, tool, rule, limit } = options;
    const found = (await approvals.search({ status, session, tool, rule, limit })).approvals;
    const none = status ? "There is no such approval." : "No call is waiting.";
    return options.json ? JSON.stringify(found) : found.map(render).join("\n\n") || none;
  });
}

function wait(id: string, options: Options): Promise<void> {
  return atDesk(orLastUsed(options), async (approvals) => {
    const approval = await approvals.wait(id, { seconds: options.timeout });
    if (!approval) throw new ApprovalRefused(`There is no approval ${JSON.stringify(id)}.`, "unknown");
    if (approval.status !== "approved") process.exitCode = EXIT_FINDING;
    return options.json ? JSON.stringify(approval) : render(approval);
  });
}

function answer(verb: "approve" | "reject"): (id: string, options: Options) => Promise<void> {
  return (id, options) =>
    atDesk(orLastUsed(options), async (approvals) => {
      const credential = readCredential(options.credentialFile);
      const { remember, note } = options;
      const approval = await approvals[verb](id, credential, remember ? { remember, note } : { note });
      return options.json ? JSON.stringify(approval) : render(approval);
    });
}

function revoke(name: string, options: Options): Promise<void> {
  return atDesk(options, (approvals) => approvals.revoke(name).then(() => `Revoked ${printable(name)}.`));
}

export const command = defineCommand("approvals").description("Answer the calls that wait for a person.");
const subcommand = (usage: string, description: string, options: readonly Option[] = []): Command =>
  withStateOptions(withOptions(command.command(usage).description(description), options));

subcommand("list", "Show the approvals that are neither used nor expired.", LIST).action(list);
subcommand(
  "wait <id>",
  "Show an approval once it is answered or has lapsed. Exit 0 only if it is approved.",
  WAIT,
).action(wait);
subcommand("approve <id>", "Agree to a call, which then passes once.", APPROVING).action(answer("approve"));
subcommand("reject <id>", "Refuse a call.", REJECTING).action(answer("reject"));
subcommand("enroll <name>", "Print a new credential for a person, to hand to them alone.")
  .requiredOption("--role <roles...>", "the roles for which they may approve")
  .action((name, options) => atDesk(options, (approvals) => approvals.enroll(name, options.role), true));
subcommand("revoke <name>", "Withdraw a person's credential.").action(revoke);
