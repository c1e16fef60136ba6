# Changing a remote repository. A plain push asks once for each remote, and again after any remote has changed.
let:
  pushingCommands:
    hg: &push [push, dcommit]
    jj: *push
    sl: *push
    hub: *push
    svn: *push
    gh: &merge [merge, DELETE, --delete-branch]
    glab: *merge
  forcingOptions: [-f, --force, --force-with-lease, --force-if-includes, -d, --delete, --mirror, --prune]

  pushes(c): >-
    runsGit(c, ["push", "send-pack"]) || runsGit(c, ["subtree", "lfs", "svn"]) && hasArg(c, ["push", "dcommit"])
    || c.name == "git-push" || isListedIn(c, pushingCommands) && !("list" in c.args)
  # An argument that is not known may be any option, unless git itself gave it, as it does the branch's name.
  isPlainPush(c): isGit(c) && c.remote != "" && (!c.dynamic || size(c.fedBy) > 0 && c.fedBy.all(f, f.name == "git"))
  isGitSettings(p): p.contains("git") && p.matches(r"/\.git(?:/.*config.*|config)?$|/git/config$")
  changesRemote(c): >-
    runsGit(c, ["remote", "submodule"]) && hasArg(c, ["add", "set-url", "rename", "remove", "rm"])
    || runsGit(c, ["clone", "init"])
    || runsGit(c, ["config"]) && c.text.matches(r"(?i)remote|url\.|include|ssh|proxy") && (size(c.operands) > 2 || "--unset" in c.args)
    || c.name in ["gh", "glab"] && c.subcommand == "repo" && !hasArg(c, ["view", "list"])
    || c.writes.exists(p, isGitSettings(p))
  remoteChanges: counters.remoteCommands + counters.remoteEdits
  remoteOfLine: commands.filter(c, isGit(c) && c.remote != "")[0].remote

counters:
  remoteCommands: {actions: [Bash], when: "commands.exists(c, changesRemote(c))"}
  remoteEdits: {actions: [Write, Edit, MultiEdit], when: isGitSettings(args.file_path)}

rules:
  - id: forced-push
    actions: [Bash]
    verdict: ask
    when: >-
      commands.exists(c, runsGit(c, ["push"]) && !isRehearsal(c)
        && (hasOption(c, forcingOptions) || c.operands.exists(a, a.startsWith("+") || a.startsWith(":"))))
    message: This overwrites or deletes what a remote repository holds.

  - id: push
    actions: [Bash]
    verdict: ask
    when: commands.exists(c, pushes(c) && !isRehearsal(c))
    remember:
      - remoteOfLine
      - remoteChanges
      - onlyIf(commands.all(c, !changesRemote(c) && (!pushes(c) || isPlainPush(c) && c.remote == remoteOfLine)))
    message: This changes a remote repository.
