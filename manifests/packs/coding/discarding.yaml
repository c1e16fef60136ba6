# Discarding what git cannot bring back: uncommitted work, a stash, an unmerged branch.
let:
  # For each subcommand of git, the options and operands of which one is enough.
  discardingGit:
    reset: [--hard, --merge]
    checkout: [-f, --force, --pathspec-from-file]
    switch: [-f, --force, --discard-changes]
    stash: [drop, clear]
    branch: [-D, -f, --force]
    tag: [-d, --delete]
    worktree: [-f, --force]
    submodule: [-f, --force]
    reflog: [expire, delete, drop]
    update-ref: [-d, --delete]
    read-tree: [--reset]
    checkout-index: [-f, --force]
  rewritingGit: [filter-branch, filter-repo, prune]

  # `git checkout NAME` may be given a branch or a file. Taking one side of a conflict loses nothing.
  checksOutFiles(c): >-
    !hasOption(c, ["--ours", "--theirs"]) && ("--" in c.options && !c.text.endsWith(" --")
      || size(c.operands) > 2 || c.operands.exists(a, a.matches(r"^[.:]|\*|/$|\.[a-wyz][a-z]{0,5}$") && !a.matches("^(?:origin/)?(?:dependabot|renovate|feature|feat|fix|chore)/")))
  # A package manager writes them again.
  restoresLockFiles(c): >-
    c.text.matches(r" checkout(?: [\w/.~^-]+)? --(?: [\w/.-]*(?:\.lock|-lock\.json|-lock\.yaml|go\.sum))+$")
  discards(c): >-
    c.subcommand in discardingGit && (c.options + c.operands).exists(a, a in discardingGit[c.subcommand])
      && !(c.subcommand in ["worktree", "submodule"] && "add" in c.operands)
    || c.subcommand in rewritingGit
    || c.subcommand == "checkout" && checksOutFiles(c) && !restoresLockFiles(c)
    || c.subcommand == "restore" && (hasOption(c, ["-W", "--worktree"]) || !hasOption(c, ["-S", "--staged", "--ours", "--theirs", "-h"]))
    || c.subcommand == "clean" && !("-n" in c.options)
      && (size(c.operands) < 2 || c.paths.exists(p, !isBuildFolder(p) && !p.endsWith("/clean")))
    || c.subcommand == "rm" && hasOption(c, ["-f", "--force"]) && hasArg(c, [".", "*"] + sourceFolders) && !("--cached" in c.options)
    || c.subcommand == "lfs" && hasArg(c, ["prune", "import"])
    || c.subcommand == "gc" && hasArg(c, ["--prune=now", "--prune=all"])

rules:
  - id: discard-work
    actions: [Bash]
    verdict: ask
    when: commands.exists(c, isGit(c) && discards(c) && !isRehearsal(c))
    message: This discards work that git cannot bring back.
