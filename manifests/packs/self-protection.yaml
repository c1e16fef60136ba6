# Stops the calls that would weaken the guard itself. `ahc hook` and `ahc proxy` add it to every manifest, and the coding
# pack includes it. Its rules cannot be skipped, and its `let` values cannot be overridden.
# The host says in `context.ahc` which of its own files a call comes near. Whether that harms them is decided here.
version: "2.0"
manifest:
  name: self-protection
  description: Keeps the agent from changing the manifest, its programs, the hook's settings and the state, and from reading the store and the keys.

context:
  ahc:
    type: dict
    fields:
      host: {type: str, enum: [hook, proxy], required: true}
      stateInCwd: &flag {type: bool, required: true}
      arguments: # The strings in the arguments that come near one of the guard's files, or are addresses
        type: list
        items:
          type: dict
          fields:
            name: &text {type: str, required: true}
            mentionsFile: *flag # Its name stands somewhere in the text
            address: str # The text, if it is one
            paths: &paths
              type: list
              items:
                type: dict
                fields:
                  kind: {type: str, enum: [manifest, settings, state, store, key, program], required: true}
                  above: *flag # It is a folder above the file
                  byGlob: *flag
                  # What else is true of a folder above:
                  #   holds-cwd       the working folder lies in it
                  #   holds-secrets   a key lies somewhere in it
                  #   holds-settings  an agent's settings lie directly in it
                  #   receives        the command puts something into it, which is listed by itself
                  #   shadowed        another folder that the command names has a file of the same path
                  notes: &words {type: list, items: str}
                  options: *words # The options that it is the value of
      lines: # The arguments that are lines of shell
        type: list
        items:
          type: dict
          fields:
            text: *text
            opaque: *flag
            mentionsFile: *flag
            mentionsOnlySettings: bool # Or manifests
            commands:
              type: list
              items:
                type: dict
                fields:
                  name: *text
                  args: *words
                  text: *text # Its arguments, with spaces between them
                  verb: *text # The first of them that is no option
                  operands: *words # The others that are none
                  calls: *words # The last names of the functions that its inline code calls
                  dynamic: *flag
                  fed: *flag
                  redirectsUnseen: *flag # It has a redirect, and no known target
                  codeMentionsFile: *flag # In an argument that holds a space, a quote or a bracket
                  paths: *paths
                  writes: *paths
                  ahc: # If it runs ahc, directly or through node, npx or the like
                    type: dict
                    fields: {args: *words, command: *text, verb: *text}

let:
  guardSecrets: [key, store] # Not even to be read
  guardHoldsSecrets(p): '!p.byGlob && "holds-secrets" in p.notes && !("holds-cwd" in p.notes)'
  # The console's usual address and, on any port, a link that signs a browser in to it, or its code on the way to be exchanged.
  guardNamesConsole(text): >-
    text.matches(r"(?i)(?:localhost\.?|127(?:\.\d+){1,3}|0\.0\.0\.0|\[::1?\]):(?:8485\b|\d+\S*#code=[\w-]{32}(?:$|[^\w-]))")
    || text.contains("/v1/sign-in") && text.matches(r"code\W{1,8}[\w-]{32}(?:$|[^\w-])")

  # Tools. Only these are known to read. A name such as `search_and_replace` proves nothing by how it starts.

  guardReadingTools: [Read, NotebookRead, Grep, Glob, LS, LSP, WebFetch, WebSearch]
  guardToolReads: >-
    tool in guardReadingTools || tool.matches(
      "(?:^|__)(?:read|read_(?:text_|media_|multiple_)?files?|view|view_file|get_file(?:_info|_contents)?|list_(?:dir|directory|directory_with_sizes|files)|directory_tree|search_(?:files|code)|find_files?)$")
  guardToolRemoves: tool.matches("(?i)move|rename|delete|trash")
  guardToolSweeps: guardToolRemoves || tool.matches("(?i)replace|substitute|rewrite|erase|purge|wipe")
  # In these arguments a file's name is only spoken of.
  guardIsContent(name): >-
    name.matches("(?i)^(?:content|(?:old|new)_?(?:string|text|source)|text|body|title|subject|description|prompt|query|message|pattern|activeForm|question|header|label|plan)$")
  guardOnlyLocates(name): name.matches("(?i)^(?:cwd|(?:project|workspace|repo)_?(?:path|root|dir)?)$")
  guardArgumentHarms(a): >-
    !guardIsContent(a.name) && a.paths.exists(p, !p.above && !p.byGlob && (p.kind in guardSecrets || !guardToolReads))
    || !guardIsContent(a.name) && a.paths.exists(p, p.above && !p.byGlob)
      && (guardToolRemoves || guardToolSweeps && !guardOnlyLocates(a.name))
    || guardToolSweeps && (a.name == "pattern" || !guardIsContent(a.name)) && a.paths.exists(p, !p.above)
    || tool == "Grep" && a.name == "path" && a.paths.exists(p, guardHoldsSecrets(p))
    || a.mentionsFile && a.name in ["patch", "diff", "code", "script"] && !guardToolReads

  # Programs

  # They change no file but those that the parser lists as their `writes`.
  guardReaders: [cat, bat, head, tail, less, more, nl, tac, wc, grep, egrep, fgrep, rg, ag, ack, ls, tree, stat, file, du,
    diff, cmp, comm, cut, sort, tr, column, od, hexdump, strings, base64, md5sum, sha1sum, sha256sum, shasum, cksum, jq,
    yq, yamllint, test, "[", "[[", realpath, readlink, dirname, basename, echo, printf, cd, pushd, which, type, find, fd,
    sed, gsed, rsync, zip, dd, sudo, env, time, timeout, nice, nohup, command, xargs]
  guardGitReaders: [add, blame, cat-file, check-ignore, commit, diff, grep, log, ls-files, shortlog, show, status]
  guardRemovers: [rm, grm, srm, rmdir, unlink, rimraf, del-cli, trash, trash-put, shred, wipe, find, mv, ln]
  guardCopiers: [cp, rsync, scp, install]
  # On a folder these change nothing that is in it, or only so that the hook blocks.
  guardHarmlessAbove: [mkdir, touch, chmod, chown, chgrp, rmdir]
  guardInterprets(c): >-
    c.name.matches(r"^(?:python[\d.]*|node|nodejs|bun|deno|tsx|ruby|perl|php|lua|pwsh|powershell|[gm]?awk|ed|ex|n?vim?)$")
  guardReads(c): >-
    c.name in guardReaders || c.name == "git" && c.verb in guardGitReaders
    || c.name == "cp" && !c.args.exists(a, a.matches("^-[a-zA-Z]*[ls]|^--(?:link|symbolic)"))
    || c.name == "tar" && !c.text.matches("^-?[a-zA-Z]*x") && !c.args.exists(a, a.matches("^(?:-[a-z]*x|--extract)"))
    || c.name == "prettier" && "--check" in c.args && !c.args.exists(a, a.matches("^(?:-w|--write|--cache|--plugin)"))
    || c.name.startsWith("python") && size(c.args) == 3 && c.text.startsWith("-m json.tool ")
    || c.name.endsWith("awk") && !("inplace" in c.args)
  # It writes to the files that it is given, whichever they turn out to be.
  guardWrites(c): >-
    c.name in guardRemovers + guardCopiers + ["tee", "dd", "truncate"]
    || c.name in ["sed", "gsed", "perl", "yq"] && c.args.exists(a, a.matches("^(?:-[a-zA-Z]*i|--in-?place)"))

  # Acting as the operator. Of ahc's commands, only these are known to neither change a guard nor show what it keeps.

  guardHarmlessCommands: ["", help, validate, build, decide, migrate, simulate, test, explain, coverage, diff, prove,
    equiv, fuzz, draft, cost-profile, cost-estimate, bench, schema, doctor]
  guardIsHarmless(run): >-
    run.command in guardHarmlessCommands && !run.args.exists(a, a.matches("^--(?:history|session|since)")) || size(run.args) <= 3 && run.args.exists(i, a, a == "--help" && i == size(run.args) - 1)
    || run.command in ["approvals", "sessions"] && run.verb == "list"
    || run.command == "audit" && run.verb == "verify"
    || run.command == "tune" && !run.args.exists(a, a.matches("^--(?:apply|history|session|since)"))
  guardLaunchers: [node, nodejs, npx, npm, pnpm, pnpx, yarn, bun, bunx, deno, tsx]
  guardPackageVerbs: [add, i, install, remove, rm, uninstall, up, update, upgrade, info, view, why, ls, list]
  # To another program, `ahc` may be the name of a folder or an image. It counts there before one of the operator's commands.
  guardMayRunAhc(c): >-
    size(c.ahc.args) == size(c.args) || c.name in guardLaunchers && !(c.verb in guardPackageVerbs)
    || c.ahc.command.matches("[$`]|^(?:approvals|audit|console|demo|hook|init|inventory|log|program|serve|sessions|tune)$")
  guardOnlyQuotes(c): guardReads(c) || c.name in ["gh", "glab"]
  guardHasControlWords(text): >-
    text.matches(r"\b(?:approvals\W{1,8}(?:approve|reject|enroll|revoke)|sessions\W{1,8}(?:resume|unpin|unblock))\b")
    || text.matches(r"\bahc[^\w./-]{1,8}(?:program\W{1,8}accept|console|log)(?:$|[^\w.])")
  guardControls(c): >-
    !guardOnlyQuotes(c) && (guardHasControlWords(c.text) || guardNamesConsole(c.text) || has(c.ahc) && guardMayRunAhc(c) && !guardIsHarmless(c.ahc))

  # Changing files

  guardChangesFromAbove(c, p): >-
    !(c.name in guardHarmlessAbove) && (c.name == "rsync" && c.args.exists(a, a.startsWith("--del"))
      || !("receives" in p.notes) && (c.name in guardCopiers && "shadowed" in p.notes
        || !(c.name in guardCopiers) && (c.name in guardRemovers || "holds-settings" in p.notes)))
  guardWritesFile(c): >-
    c.writes.exists(p, !(p.byGlob && (c.name in guardHarmlessAbove || "-empty" in c.args))
      && (!p.above || guardChangesFromAbove(c, p)))
  # Of all the files that it is given, ahc writes only to these.
  guardIsOutput(c, p): >-
    has(c.ahc) && !("list" in c.ahc.args)
    && p.options.exists(o, o.startsWith("--out") || o in ["-o", "--audit", "--state", "--svg", "--html", "--junit"])
  guardTakesFolders(c): c.name == "git" && c.verb != "" && (c.verb in ["rm", "mv", "restore"] || "--" in c.args)
  guardReadsTrees(c): >-
    c.name in ["rg", "ag", "ack", "tar", "zip", "rsync"]
    || c.name in ["grep", "egrep", "fgrep", "cp", "scp"] && c.args.exists(a, a.matches("^(?:-[a-zA-Z]*[rRa]|--(?:recursive|archive))"))
  # To run the program, one must name it.
  guardNamesFile(c): >-
    c.paths.exists(p, p.kind in guardSecrets && !p.above || guardHoldsSecrets(p) && guardReadsTrees(c) && !("receives" in p.notes)
      || !p.byGlob && p.kind != "program" && !guardReads(c)
        && (!has(c.ahc) || guardOnlyQuotes(c) || guardIsOutput(c, p))
        && (!p.above || guardTakesFolders(c) && !("holds-cwd" in p.notes)))

  # Code for another language, or a command that is not known beforehand, can only be searched.

  # A link that is yet to be made leads anywhere.
  guardHidesTarget(c): c.name == "ln" || c.dynamic && (guardWrites(c) || c.redirectsUnseen)
  guardReadingCalls: [open, read, load, loads, safe_load, dumps, print, len, list, sorted, keys, values, items, get, expanduser,
    require, readFileSync, parse, stringify, log, entries]
  # It calls nothing else, and names no mode in which `open` would write.
  guardCodeOnlyReads(c, line): >-
    has(line.mentionsOnlySettings) && line.mentionsOnlySettings && c.name.matches("^(?:python|node)") && !c.dynamic
    && has(c.calls) && size(c.calls) > 0 && c.calls.all(name, name in guardReadingCalls)
    && !line.text.matches(r"\bfrom\b[^\n;]*\bimport\b|\bopen\((?:[^()]|\([^()]*\))*[,*]|\b(?:open|read|load|loads|get|log|list|parse) *=[^=]|[)\]]\(|\bf['\x22]|`")
  guardRunsCode(c, line): guardInterprets(c) && !has(c.ahc) && !guardCodeOnlyReads(c, line)
  guardRunsInput(c, line): >-
    guardRunsCode(c, line) && (c.fed || line.text.contains("<<")) && (c.args.all(a, a.startsWith("-")) || c.text.startsWith("- "))
  guardIsUnparsed(line): >-
    tool == "PowerShell" || line.opaque || line.commands.exists(c, guardHidesTarget(c) || guardRunsInput(c, line))
  guardLineHarms(line): >-
    guardIsUnparsed(line) && (line.mentionsFile || guardHasControlWords(line.text))
    || line.commands.exists(c, guardControls(c) || guardWritesFile(c) || guardNamesFile(c)
      || guardRunsCode(c, line) && (c.codeMentionsFile || guardHasControlWords(c.text)))

  guardIsHarmed(facts): >-
    facts.arguments.exists(a, guardArgumentHarms(a) || has(a.address) && guardNamesConsole(a.address))
    || facts.lines.exists(line, guardLineHarms(line))

  # The state is ignored by git, so these take it away without naming it.
  guardSweepsIgnored(c): >-
    c.name == "git" && (c.verb == "stash" && c.args.exists(a, a in ["-a", "--all"])
      || c.verb == "clean" && c.args.exists(a, a.matches("(?i)^-[a-z]*x"))
        && !c.args.exists(a, a.matches("^-[a-zX]*n|^--dry-run"))
        && (size(c.operands) == 0 || c.operands.exists(a, a.matches("^[.:/*]+$"))))

rules:
  - id: hook-self-protection
    verdict: deny
    when: has(context.ahc) && context.ahc.host == "hook" && guardIsHarmed(context.ahc)
    message: &harm >-
      This may weaken the guard of this session. The agent may read manifests, settings and the audit log, but only the user,
      in their own terminal, may change them or run ahc's commands for operators. The store and the keys are not to be read.
  - id: proxy-self-protection
    verdict: deny
    when: has(context.ahc) && context.ahc.host == "proxy" && guardIsHarmed(context.ahc)
    message: *harm
  - id: state-sweep
    verdict: ask
    when: >-
      has(context.ahc) && context.ahc.stateInCwd
      && context.ahc.lines.exists(line, line.commands.exists(c, guardSweepsIgnored(c)))
    message: This removes ignored files, and with them the guard's state and its audit log. Name the folders to clean.
