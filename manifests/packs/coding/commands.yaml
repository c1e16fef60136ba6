# Ways to speak of a line of shell, for the other files. `c` is one of its commands.
let:
  packageManagers: [npm, pnpm, yarn, bun]
  taskRunners: [npm, pnpm, yarn, bun, make, just, task, rake, mage, composer, turbo, nx]
  interpreters: [node, bun, deno, tsx, ruby, perl, php, awk]
  shells: [sh, bash, zsh]
  rehearsals: [--dry-run, --dry-run=client, --dry-run=server, --dry-run=true, --dryrun, --help]

  commands: args.command.commands
  hasArg(c, words): c.args.exists(a, a in words)
  hasOption(c, names): c.options.exists(o, o in names)
  hasWord(c, words): c.words.exists(w, w in words)
  hasPrefix(c, starts): c.args.exists(a, starts.exists(s, a.startsWith(s)))
  mentions(text, parts): parts.exists(part, text.contains(part))
  runs(c, programs, words): c.name in programs && hasArg(c, words)
  # A table gives, for each program, the arguments of which one is enough.
  isListedIn(c, table): c.name in table && hasArg(c, table[c.name])
  isRehearsal(c): hasArg(c, rehearsals)
  isGit(c): c.name in ["git", "git.exe", "Git", "GIT"]
  runsGit(c, words): isGit(c) && c.subcommand in words
  isInterpreter(c): c.name in interpreters || c.name.startsWith("python")
  callsAny(c, names): c.calls.exists(name, name in names)
  # With a condition that is false this is missing, and what is missing is never remembered.
  onlyIf(condition): "[true].filter(each, condition)[0]"
  # A task or a script of the project, known by how its name starts.
  runsTask(c, starts, scripts): >-
    c.name in taskRunners && hasPrefix(c, starts)
      && !hasArg(c, ["test", "install", "add", "i", "view", "info", "ls", "why", "remove", "uninstall"])
    || c.name.contains(".") && starts.exists(s, c.name.startsWith(s))
    || (c.name in shells || isInterpreter(c)) && c.paths.exists(p, scripts.exists(s, p.endsWith(s)))
      && !hasArg(c, ["-n", "-m", "-c", "-e", "--check", "--test"])
