import type { Command } from "commander";
import { type Approval, ApprovalRefused, Approvals } from "../../runtime/index.js";
import { printable } from "../../toolchain/table.js";
import { EXIT_FINDING, Failure } from "../failure.js";
import { readText } from "../manifest.js";
import { operate, type StateOptions, withStateOptions } from "../state.js";

type Options = StateOptions & {
  readonly json?: boolean;
  readonly credentialFile?: string;
  readonly role?: string[];
  readonly remember?: boolean;
};

function atDesk(options: Options, work: (approvals: Approvals) => Promise<string>, mayCreate = false): Promise<void> {
  const run = operate(options, async (facilities) => console.log(await work(new Approvals(facilities))), mayCreate);
  return run.catch((error: unknown) => {
    throw error instanceof ApprovalRefused ? new Failure(error.message, EXIT_FINDING) : error;
  });
}

/** The call is shown whole, as that is what a person agrees to. */
function render(approval: Approval): string {
  const { id, status, session, tool, args, context, rule, reason, message, approvers, approvedBy, expires } = approval;
  const details = {
    call: `${tool} ${JSON.stringify(args)}`,
    context: context && JSON.stringify(context),
    session,
    why: `${rule ?? reason}: ${message}`,
    holds: approval.memo && `for the rest of the session, for the same ${approval.memo.subject}`,
    needs: approvers.join(", "),
    agreed: approvedBy.map(({ name }) => name).join(", "),
    remember: approval.remember && "its values, for the rest of the session",
    expires: new Date(expires * 1000).toISOString(),
  };
  const lines = Object.entries(details).flatMap(([name, text]) =>
    text ? `  ${name.padEnd(8)} ${printable(text)}` : [],
  );
  return [`${id} ${status}`, ...lines].join("\n");
}

function list(options: Options): Promise<void> {
  return atDesk(options, async (approvals) => {
    const open = await approvals.list();
    return options.json ? JSON.stringify(open) : open.map(render).join("\n\n") || "No call is waiting.";
  });
}

function answer(verb: "approve" | "reject"): (id: string, options: Options) => Promise<void> {
  return (id, options) =>
    atDesk(options, async (approvals) => {
      // Never an argument, which other users could read in the list of processes.
      const credential = options.credentialFile
        ? readText(options.credentialFile)
        : process.env.AHC_APPROVER_CREDENTIAL;
      const approval = await approvals[verb](id, credential, { remember: options.remember });
      return options.json ? JSON.stringify(approval) : render(approval);
    });
}

function enroll(name: string, options: Options): Promise<void> {
  return atDesk(options, (approvals) => approvals.enroll(name, options.role ?? []), true);
}

function revoke(name: string, options: Options): Promise<void> {
  return atDesk(options, (approvals) => approvals.revoke(name).then(() => `Revoked ${printable(name)}.`));
}

export function register(program: Command): void {
  const approvals = program.command("approvals").description("Answer the calls that wait for a person.");
  const command = (usage: string, description: string): Command =>
    withStateOptions(approvals.command(usage).description(description));
  command("list", "Show the approvals that are neither used nor expired.").option("--json", "print JSON").action(list);
  const verbs = { approve: "Agree to a call, which then passes once.", reject: "Refuse a call." };
  for (const verb of ["approve", "reject"] as const) {
    const answering = command(`${verb} <id>`, verbs[verb]);
    if (verb === "approve") answering.option("--remember", "let its unvouched values pass for the rest of the session");
    answering
      .option("--credential-file <file>", "your credential (default: the variable AHC_APPROVER_CREDENTIAL)")
      .option("--json", "print JSON")
      .action(answer(verb));
  }
  command("enroll <name>", "Print a new credential for a person, to hand to them alone.")
    .requiredOption("--role <roles...>", "the roles for which they may approve")
    .action(enroll);
  command("revoke <name>", "Withdraw a person's credential.").action(revoke);
}
