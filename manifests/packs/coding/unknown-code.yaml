# Running code that nobody has seen: a download, or what cannot be known before it runs.
let:
  downloaders: [curl, wget, aria2c, axel, fetch, http, https, xh, nc, ncat, netcat, socat, lynx]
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
    hasArg(c, ["rm", "git"] + shells) && !(c.name in localPrograms)
    && c.text.matches(r"[ '](?:rm -\w*[rR]\w* (?:-\S+ )*(?:/(?:[^t]|$)|[~*]|\.(?:git|\.)?(?:[ '/]|$))|git (?:reset --hard|clean -\w*f|push|checkout --|stash (?:drop|clear)))")
  hidesCode(c): >-
    runs(c, ["nc", "ncat", "netcat"], ["-e", "-c", "--exec", "--sh-exec"])
    || c.dynamic && c.name in ["git", "npm", "kubectl", "terraform"] && c.subcommand.startsWith("$")
    || callsAny(c, networkCalls) && callsAny(c, ["exec", "eval"]) && [c.text, c.input].exists(code, code.matches(r"(?:^|[^.\w])(?:exec|eval)\b"))
    || c.name.lowerAscii() in windowsPrograms
    || c.name.endsWith("awk") && c.text.matches(r"system\( *[^\x22 ]")
    || wrapsDestruction(c)
    || c.name.lowerAscii() in windowsShells && c.text.matches(r"(?i)\b(?:remove-|clear-|format|stop-|iex\b|invoke-expression|(?:rm|rd|rmdir|del|erase|ri|git)[ /])| \We(?:n\w*|c)? ")

counters:
  downloadedFiles: {actions: [Bash], by: args.command.downloads}

rules:
  - id: downloaded-code
    actions: [Bash]
    verdict: deny
    when: commands.exists(c, runsDownload(c))
    message: This would run code straight from the network. Download it, read it, and run it in a separate step.

  - id: downloaded-file
    actions: [Bash]
    verdict: ask
    when: args.command.scripts.exists(p, counters.downloadedFiles[p] > 0)
    remember: [args.command.scripts, "args.command.scripts.map(p, counters.downloadedFiles[p])"]
    message: This runs a file that the session has downloaded.

  - id: unknown-command
    actions: [Bash]
    verdict: ask
    when: args.command.opaque || commands.exists(c, hidesCode(c))
    message: What this command runs cannot be known beforehand. Write the program out, or let a person look at it.
  - id: powershell
    actions: [PowerShell]
    verdict: ask
    message: PowerShell is not parsed, so a person must look at this command.
