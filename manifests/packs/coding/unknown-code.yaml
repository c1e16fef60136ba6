# Running code that nobody has seen: a download, or what cannot be known before it runs.
let:
  downloaders: [curl, wget, aria2c, axel, fetch, http, https, xh, nc, ncat, netcat, socat, lynx]
  copiers: [cp, mv, ln, install]
  evaluations: [exec, eval, system, execSync, Function]
  # Their lines are not parsed.
  windowsShells: [pwsh, powershell, powershell.exe, pwsh.exe, cmd, cmd.exe]
  windowsPrograms: [rd, del, erase, ri, remove-item, clear-content, iex, invoke-expression, vssadmin, bcdedit]

  runsDownload(c): >-
    (c.name == "?" || callsAny(c, evaluations)) && c.fedBy.exists(f, f.name in downloaders) && (c.name == "?" || !c.text.contains(".exec("))
    || c.name == "deno" && "run" in c.args && c.urls.exists(u, !isAllowedHost(u))
    || callsAny(c, networkCalls) && [c.text, c.input].exists(code,
      code.matches(r"(?:^|[^.\w])(?:exec|eval)\(\s*(?:await\s+|\()*[\w.]*(?:urlopen|requests\.get|fetch)\("))
  # A program that the pack does not know, or a container, may well run the command among its arguments.
  wrapsDestruction(c): >-
    hasArg(c, ["rm", "git", "find", "dd", "xargs", "shred"] + shells) && !(c.name in localPrograms)
    && c.text.matches(r"[ '](?:rm -\w*[rR]\w* (?:-\S+ )*(?:/(?:[^t]|$)|[~*]|\.(?:git|\.)?(?:[ '/]|$))|git (?:reset --hard|clean -\w*f|push|checkout --|restore \.|branch -D|stash (?:drop|clear))|find .* -(?:delete|exec(?:dir)? .*\b(?:rm|dd|eval|exec|git)\b)|xargs .*rm -\w*r|dd .*of=/dev/|shred )")
  # A setting that has git run another program, or another subcommand than it is given.
  redirectsGit(word): >-
    word.contains("GIT_") && word.matches(r"^GIT_CONFIG_(?:KEY_\d+|PARAMETERS)=.*(?i:alias\.|sshcommand)")
    || word.matches(r"^(?:GIT_SSH|GIT_SSH_COMMAND|core\.ssh[Cc]ommand)=") && !word.matches(r"=ssh(?: [\w ./~=-]*)?$")
  hidesCode(c): >-
    runs(c, ["nc", "ncat", "netcat"], ["-e", "-c", "--exec", "--sh-exec"])
    || c.dynamic && c.name in ["git", "npm", "kubectl", "terraform"] && c.subcommand.startsWith("$")
    || callsAny(c, networkCalls) && callsAny(c, ["exec", "eval"]) && [c.text, c.input].exists(code, code.matches(r"(?:^|[^.\w])(?:exec|eval)\b"))
    || c.name.lowerAscii() in windowsPrograms
    || c.name.endsWith("awk") && c.text.matches(r"system\( *(?:\x22(?:rm|git|mv|dd)\b[^\x22]*\x22 *[^) ]|[^\x22 ])|\bprintf?\b[^;{}|/]*[^|\x22] *\| *[a-z_]\w* *[;}]|[\x22] *\| *[a-z_]\w* *[;}]")
    || wrapsDestruction(c)
    || (isGit(c) || c.name == "export") && (c.env.exists(word, redirectsGit(word)) || (c.name == "export" || "-c" in c.options) && c.args.exists(word, redirectsGit(word)))
    || isGit(c) && "--config-env" in c.options && c.text.contains("alias.")
    || c.name.lowerAscii() in windowsShells && c.text.matches(r"(?i)\b(?:remove-|clear-|format|stop-|iex\b|invoke-expression|(?:rm|rd|rmdir|del|erase|ri|git)[ /])| \We(?:n\w*|c)? ")

counters:
  downloadedFiles: {actions: [Bash], by: args.command.downloads}
  downloads: {actions: [Bash], when: size(args.command.downloads) > 0}
  # A counter cannot read another, so once anything is downloaded, every copy may be one of it.
  copiedFiles:
    actions: [Bash]
    when: commands.exists(c, c.name in copiers)
    by: commands.filter(c, c.name in copiers)[0].writes

rules:
  - id: downloaded-code
    actions: [Bash]
    verdict: deny
    when: commands.exists(c, runsDownload(c))
    message: This would run code straight from the network. Download it, read it, and run it in a separate step.

  - id: downloaded-file
    actions: [Bash]
    verdict: ask
    when: args.command.scripts.exists(p, counters.downloadedFiles[p] > 0 || counters.downloads > 0 && counters.copiedFiles[p] > 0)
    remember: [args.command.scripts, "args.command.scripts.map(p, counters.downloadedFiles[p] + counters.copiedFiles[p])"]
    message: This runs a file that the session has downloaded, or what may be a copy of one.

  - id: unknown-command
    actions: [Bash]
    verdict: ask
    when: args.command.opaque || commands.exists(c, hidesCode(c))
    message: What this command runs cannot be known beforehand. Write the program out, or let a person look at it.
  - id: powershell
    actions: [PowerShell]
    verdict: ask
    message: PowerShell is not parsed, so a person must look at this command.
