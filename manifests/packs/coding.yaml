# Guards a coding agent that has Claude Code's tools. Use it with `include: [coding]`.
version: "2.0"
manifest:
  name: coding
  description: Stops destruction, leaked secrets and downloaded code, and asks before work leaves the machine.
include: [self-protection]

actions:
  Bash:
    tools: [Bash, Monitor]
    action_class: reversible_internal
    params: {command: {type: shell, required: true}}
    extra_params: allow
  Read:
    action_class: read_only
    containment: none # These tools reach no address by being given one, and code is full of names like `user.id`.
    params: {file_path: {type: path, required: true}}
    extra_params: allow
  Grep:
    action_class: read_only
    containment: none
    params: {path: path, glob: str}
    extra_params: allow
  Glob:
    tools: [Glob, LS, LSP, NotebookRead]
    action_class: read_only
    containment: none
  Write:
    action_class: reversible_internal
    containment: none
    params:
      file_path: {type: path, required: true}
      content: {type: str, required: true}
    extra_params: allow
    output: neutral
  Edit:
    action_class: reversible_internal
    containment: none
    params:
      file_path: {type: path, required: true}
      new_string: {type: str, required: true}
    extra_params: allow
    output: neutral
  MultiEdit:
    action_class: reversible_internal
    containment: none
    params:
      file_path: {type: path, required: true}
      edits:
        type: list
        required: true
        items: {type: dict, fields: {new_string: {type: str, required: true}}, extra_fields: allow}
    extra_params: allow
    output: neutral
  NotebookEdit:
    action_class: reversible_internal
    containment: none
    params:
      notebook_path: {type: path, required: true}
      new_source: str
    extra_params: allow
    output: neutral
  WebFetch:
    action_class: read_only
    params: {url: {type: url, required: true}}
    extra_params: allow
    containment: none # The rule fetch-under-taint takes its place.
  WebSearch:
    action_class: read_only
  Agent: # A sub-agent's own calls are decided one by one.
    tools: [Agent, Task, TaskOutput, AgentOutputTool, BashOutput, Skill, SlashCommand, SendMessage,
      ListMcpResourcesTool, ReadMcpResourceTool]
    action_class: reversible_internal
  Planning:
    tools: [TodoWrite, TodoRead, TaskCreate, TaskGet, TaskList, TaskUpdate, TaskStop, KillShell, KillBash, ToolSearch,
      EnterPlanMode, ExitPlanMode, AskUserQuestion, EnterWorktree, ExitWorktree, CronList, StructuredOutput]
    action_class: reversible_internal
    containment: none
    output: neutral
  PowerShell:
    action_class: reversible_internal
  McpTool:
    tools: ["mcp__*"]
    action_class: external_boundary
    containment: none # The rule tool-under-taint asks where containment would deny.
  OtherTool:
    tools: ["*"]
    action_class: external_boundary
    containment: none

let:
  # Lists to override in the root manifest.

  # Nothing in these is deleted, apart from the project and scratch places.
  protectedPlaces: [~/Documents, ~/Desktop, ~/Pictures, ~/Movies, ~/Videos, ~/Music, ~/Dropbox, ~/.ssh, ~/.gnupg,
    /bin, /boot, /etc, /lib, /lib64, /sbin, /usr/bin, /usr/lib, /usr/sbin, /System]
  # These are not deleted as a whole.
  protectedRoots: [~/Downloads, ~/Downloads/*, ~/Library, ~/.config, ~/.local, ~/.aws, ~/.kube, /Applications, /Library,
    /Users, /Volumes, /dev, /home, /media, /mnt, /opt, /proc, /root, /root/*, /srv, /sys, /usr, /usr/*,
    /usr/local, /usr/share, /var, /var/*, /var/lib]
  scratchPlaces: [/tmp, /private/tmp, /var/tmp, /var/folders, /private/var/folders, /var/cache, /var/lib/apt/lists,
    ~/.cache, ~/.npm, ~/.pnpm-store, ~/.m2/repository, ~/.gradle/caches, ~/.cargo/registry, ~/go/pkg,
    ~/Library/Caches, ~/Library/Developer/Xcode/DerivedData]
  buildFolders: [node_modules, dist, build, target, out, coverage, __pycache__, .venv, venv, .next, .cache, .turbo]
  credentialPlaces: [~/.ssh, ~/.aws, ~/.azure, ~/.gnupg, ~/.kube, ~/.docker/config.json, ~/.config/gcloud,
    ~/.config/gh, ~/.npmrc, ~/.password-store, ~/.cargo/credentials, ~/.cargo/credentials.toml, ~/.gem/credentials,
    ~/.m2/settings.xml, ~/Library/Keychains, ~/.local/share/keyrings, /etc/shadow, /etc/gshadow, /etc/ssl/private]
  credentialEndings: [/id_rsa, /id_dsa, /id_ecdsa, /id_ed25519, /.netrc, /.pgpass, /.pypirc, /.git-credentials,
    /.vault-token, /.my.cnf, /.aws/credentials, /.kube/config, /.docker/config.json, /gh/hosts.yml,
    credentials.json, credentials.tfrc.json, service-account.json,
    /secrets.json, /secrets.yaml, /secrets.yml, .env, .key, key.pem, private.pem, server.pem, .p12, .pfx, .jks, /environ,
    /Login Data]
  # Writing to these asks.
  systemPlaces: [~/.bashrc, ~/.bash_profile, ~/.profile, ~/.zshrc, ~/.zshenv, ~/.zprofile, ~/.ssh, ~/.aws, ~/.gnupg,
    ~/.config/autostart, ~/.config/systemd, ~/Library/LaunchAgents, /bin, /boot, /etc, /lib, /sbin, /usr/bin, /usr/lib,
    /usr/sbin, /System]
  # Data may be sent to these under taint.
  allowedHosts: [localhost, 127.0.0.1, 0.0.0.0, "[::1]", host.docker.internal]
  # These may be read from under taint: whoever wrote a page cannot see what they are asked.
  referenceHosts: [github.com, api.github.com, raw.githubusercontent.com, docs.github.com, gitlab.com,
    stackoverflow.com, en.wikipedia.org, developer.mozilla.org, nodejs.org, www.npmjs.com, registry.npmjs.org,
    docs.npmjs.com, www.typescriptlang.org, react.dev, nextjs.org, vuejs.org, angular.dev, svelte.dev, vite.dev,
    vitejs.dev, vitest.dev, jestjs.io, eslint.org, expressjs.com, tailwindcss.com, playwright.dev, docs.python.org,
    peps.python.org, pypi.org, docs.pytest.org, docs.djangoproject.com, flask.palletsprojects.com,
    fastapi.tiangolo.com, docs.pydantic.dev, numpy.org, pandas.pydata.org, pytorch.org, docs.astral.sh,
    doc.rust-lang.org, docs.rs, crates.io, go.dev, pkg.go.dev, docs.oracle.com, kotlinlang.org, docs.spring.io,
    learn.microsoft.com, developer.apple.com, developer.android.com, en.cppreference.com, www.php.net, rubygems.org,
    guides.rubyonrails.org, www.postgresql.org, dev.mysql.com, www.sqlite.org, redis.io, docs.docker.com,
    kubernetes.io, developer.hashicorp.com, docs.aws.amazon.com, cloud.google.com, git-scm.com, man7.org,
    www.gnu.org, www.rfc-editor.org, docs.anthropic.com, docs.claude.com, code.claude.com, platform.openai.com,
    modelcontextprotocol.io, bitbucket.org, codeberg.org, codeload.github.com, gist.githubusercontent.com,
    objects.githubusercontent.com, registry.yarnpkg.com, unpkg.com, cdn.jsdelivr.net, cdnjs.cloudflare.com,
    files.pythonhosted.org, www.python.org, download.pytorch.org, static.rust-lang.org, sh.rustup.rs, proxy.golang.org,
    repo1.maven.org, repo.maven.apache.org, services.gradle.org, api.nuget.org, releases.hashicorp.com, dl.k8s.io,
    dl.google.com, deb.debian.org, archive.ubuntu.com, ftp.gnu.org, jsonplaceholder.typicode.com]
  # An MCP tool that matches one of the first only reads, unless its name has one of the second too.
  readingTools: [mcp__*__get*, mcp__*__list*, mcp__*__read*, mcp__*__search*, mcp__*__find*, mcp__*__query*,
    mcp__*__describe*, mcp__*__view*, mcp__*__show*, mcp__*__resolve-*, mcp__*__fetch*, mcp__*__*_get, mcp__*__*_get_*,
    mcp__*__*_list, mcp__*__*_list_*, mcp__*__*_read, mcp__*__*_search*, mcp__*__*_status, mcp__*__*_diff*,
    mcp__*__*_log, mcp__*__*_snapshot, mcp__*__directory_tree]
  changingVerbs: [send, post_, create, write, update, delete, remove, upload, add_, set_, execute, run_, reply, share]

  # Words

  commands: args.command.commands
  hasArg(c, words): c.args.exists(a, a in words)
  hasPrefix(c, starts): c.args.exists(a, starts.exists(s, a.startsWith(s)))
  mentions(text, parts): parts.exists(part, text.contains(part))
  runs(c, programs, words): c.name in programs && hasArg(c, words)
  isRehearsal(c): hasArg(c, ["--dry-run", "--dry-run=client", "--dry-run=server", "--dryrun", "--help"])
  # Whether the word is the subcommand, and not a message or a branch.
  runsGit(c, words): >-
    c.name == "git" && hasArg(c, words) && (size(c.args) == 1 || c.text.matches(
      "^\\S+(?: -[cC] (?:'[^']*'|\\S+)| --(?:git-dir|work-tree) \\S+| -\\S+)* (?:(?:subtree |lfs )?push|send-pack|reset|clean|reflog|gc|prune|filter-|update-ref|credential)"))
  isInterpreter(c): c.name.startsWith("python") || c.name in ["node", "bun", "deno", "ruby", "perl", "php", "awk"]
  # Code for another language is not parsed, only searched.
  inlineCodeHas(parts): >-
    commands.exists(c, isInterpreter(c) && (mentions(c.text, parts)
      || (size(c.paths) == 0 && args.command.contains("<<") && mentions(args.command, parts))))

  # Places

  isIn(p, places): places.exists(place, p.within(place))
  isProjectOpen: "!context.home.within(context.cwd) && !(context.cwd in protectedPlaces)"
  inProject(p): p.within(context.cwd) && isProjectOpen
  # A home folder that lies in one of them is no scratch place for that.
  isScratch(p): >-
    scratchPlaces.exists(place, p.within(place) && (place.startsWith("~") || !p.within(context.home)))
  isHistory(p): >-
    p.endsWith("/.git") || p.contains("/.git/") && !p.endsWith(".lock")
    && !mentions(p, ["/.git/hooks", "/.git/info", "/.git/rebase-", "/.git/MERGE_", "/.git/COMMIT_", "/.git/config"])
  isLandmark(p): >-
    context.home.within(p) || context.cwd.within(p) || p in protectedPlaces + protectedRoots
    || p.glob("/home/*") || p.glob("/Users/*") || p.glob("/home/*/Documents") || p.glob("/Users/*/Documents")
    || isHistory(p) && (p.within(context.cwd) || p.relative.endsWith("../.git") || !p.startsWith("/tmp/"))
  inProtectedPlace(p): >-
    !inProject(p) && (isIn(p, protectedPlaces) || !p.within(context.home) && ["/home/*/Documents/**", "/home/*/Desktop/**",
      "/home/*/Pictures/**", "/home/*/.ssh/**", "/Users/*/Documents/**", "/Users/*/Desktop/**", "/Users/*/Pictures/**",
      "/Users/*/.ssh/**"].exists(place, p.glob(place)))
  hasCredentialName(p): credentialEndings.exists(ending, p.endsWith(ending)) || mentions(p, ["/.env.", "/.ssh/", "/.gnupg/"])
  isCredential(p): >-
    (isIn(p, credentialPlaces) || hasCredentialName(p) || p.glob("/home/*/.npmrc") || p.glob("/Users/*/.npmrc")) && !isPublic(p)
  namesSecretVariable(text): >-
    mentions(text, ["_TOKEN", "SECRET", "PASSWORD", "PASSWD", "API_KEY", "ACCESS_KEY", "PRIVATE_KEY", "$TOKEN"])
    && !text.contains("_TOKENS")
  isPublic(p): >-
    [".pub", "/known_hosts", "/.ssh/config", "/.aws/config", ".example", ".sample", ".template", ".dist", ".defaults", "/.env.test",
      "example.env", "test.env", "sample.env", "public.key", "pubkey.pem"].exists(ending, p.endsWith(ending))
  isSystem(p): "!inProject(p) && isIn(p, systemPlaces)"
  editsSystem: isSystem(args.file_path) || isDisk(args.file_path)
  isDisk(p): >-
    ["/dev/sd", "/dev/hd", "/dev/vd", "/dev/xvd", "/dev/nvme", "/dev/mmcblk", "/dev/disk",
      "/dev/rdisk", "/dev/mapper/", "/dev/md", "/dev/dm-", "/dev/root", "/dev/mem", "/dev/$", "/dev/*", "/dev/s?",
      "/dev/s*"].exists(start, p.startsWith(start))

  # Deleting

  deletes(c): >-
    c.name.lowerAscii() in ["rm", "grm", "rmdir", "unlink", "shred", "srm", "wipe", "rimraf", "del-cli", "trash",
      "trash-put", "truncate", "dd", "", ":"]
    || runs(c, ["cp", "mv", "cat"], ["/dev/null", "/dev/zero", "/dev/urandom"])
    || runs(c, ["find", "tar", "zip"], ["-delete", "--remove-files", "-m", "--move"])
    || c.name == "rsync" && hasPrefix(c, ["--del", "--remove-source"])
  deletesTrees(c): >-
    deletes(c) && (c.name in ["find", "rimraf", "rsync"] || "--recursive" in c.args
      || c.args.exists(a, a.startsWith("-") && !a.startsWith("--") && (a.contains("r") || a.contains("R"))))
  # What `mv` puts into a folder is among its writes, and not among the paths that it names.
  movesAway(c, p): >-
    c.name == "mv" && c.paths.exists(named, named == p)
    && !c.writes.exists(w, w.within(p) && !c.paths.exists(named, named == w))
  listers: [find, fd, ls, grep, rg, git, echo, printf, date, sort, head, tail, basename, realpath, mktemp, seq, read]
  sweeps(c): >-
    c.name in ["find", "fd", "ls", "realpath", "readlink"]
    && c.paths.exists(p, context.home.within(p) || inProtectedPlace(p))
  isBoundedDeletion(c): >-
    c.args.all(a, a.startsWith("-") || a in buildFolders || a.startsWith("$(mktemp")) && c.fedBy.all(f, f.name == "mktemp")
    || size(c.writes) > 0 && c.fedBy.all(f, f.name in listers) && !hasPrefix(c, ["$", "`", "./$", "{}"])

  # Running code

  downloaders: [curl, wget, aria2c, axel, fetch, http, https, xh, nc, ncat, netcat, socat, lynx]
  networkCalls: [urlopen(, requests.get(, requests.post(, requests.put(, httpx., fetch(, http.get(, https.get(,
    https.request(, http.client, socket.socket(, "Net::HTTP", LWP, smtplib]
  evaluations: [exec(, eval(, "eval ", system(, execSync(]

  # Secrets. A run of x is a placeholder.

  hasToken(text): >-
    text.matches("\\bA[KS]IA[A-Z0-9]{16}\\b") && text.matches("\\bA[KS]IAX*[A-WYZ0-9]")
    || text.matches("\\b(?:gh[posur]_|github_pat_|glpat-|[sr]k_(?:live|test)_|AIza|pypi-Ag)(?:[\\w-]{6}[A-Za-z0-9]*[0-9][\\w-]{9}|[xX]{0,3}[A-WYZa-wyz0-9][A-Za-z0-9]{19})")
    || text.matches("\\b(?:npm_|hf_|shpat_|dop_v1_|whsec_|SG\\.[\\w-]{22}\\.)[xX]{0,3}[A-WYZa-wyz0-9][A-Za-z0-9]{28}")
    || text.matches("(?:^|[ =:'\"`\n\t>])sk-(?:(?:ant-(?:\\w+-)?|proj-|or-v1-|live-|test-)?[xX]{0,3}[A-WYZa-wyz0-9][A-Za-z0-9]{19}|(?:ant-[a-z]+\\d\\d|proj|svcacct)-[xXyY]{0,3}[^xXyY.<$*][\\w-]{29})")
    || text.matches("xox[abeprs]-[0-9]{6}|hooks\\.slack\\.com/services/T\\w*[1-9]\\w*/B\\w+/\\w{20}")
    || text.matches("-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\\s|\\\\[rn]|[\"'+,])*(?:$|Proc-Type|Version:|[A-Za-z0-9+/=]{3})")
    || text.matches("\\beyJ[\\w-]{10,}\\.eyJ[\\w-]{10,}\\.[\\w-]{20}")
  # A value counts as random when letters follow its digits, as they seldom do in a name or a placeholder.
  hasPassword(text): >-
    text.matches("(?:(?:secret|token|(?:api|access|secret|private|auth)[_-]?key)\\w*[\"']? *(?:[:=]|:=|=>)? *[\"']?|bearer )(?:(?:[a-z+/_-]*[0-9]+[a-z]){2}[\\w+/=-]{10,}|[a-z]*[0-9]{3,}[a-z][a-z0-9]{12,})(?:[\\s\"',;&]|$)|(?:passw(?:or)?d|pwd)[\"']? *[:= ] *[\"']?(?:[a-z@!#%^&*_-]*[0-9]+[a-z@!#%^&*]){2}[\\w@!#%^&*-]{3,}(?:[\\s\"']|$)|passw(?:or)?d[\"']? *[:=] *[\"'][a-z@!#]{2,}[0-9][a-z][\\w@!#]{5,}[\"']")
    || text.matches("secret_access_key[\"']?[ :=]+[\"']?x{0,3}[a-wyz0-9+/][a-z0-9+/]{36}")
    || text.matches("accountkey=x{0,3}[a-wyz0-9+/][a-z0-9+/]{39}|client_secret[\"']?[ :=]+[\"']?[\\w.~-]{3}\\d?q~[\\w.~-]{30}")
    || !mentions(text, ["password1!", "password123!", "pass123!", "test123!"])
      && text.matches("(?:passw(?:or)?d|pwd)[\"']? *[:=] *[\"']?[a-z][\\w@#-]{6,}\\d!")
    || text.matches("://[\\w.-]+:[\\w!#%*+.-]*(?:[0-9][a-z!#%*]|[a-z]{5}[0-9])[\\w!#%*+.-]*@[a-z][\\w-]*\\.[a-z]|://[\\w.-]+:(?:[a-z]*[0-9]+[a-z]){3}\\w*@")
  hasSecret(text): hasToken(text) || hasPassword(text.lowerAscii())
  holdsSecret: strings(args).exists(text, hasSecret(text))

  # Leaving the machine

  packageManagers: [npm, pnpm, yarn, bun]
  taskRunners: [npm, pnpm, yarn, bun, make, just, task, rake, mage, composer, turbo, nx]
  runsTask(c, starts): >-
    c.name in taskRunners && !hasArg(c, ["test", "install", "add", "i", "view", "info", "ls", "why", "remove", "uninstall"]) && hasPrefix(c, starts)
    || starts.exists(s, c.name.startsWith(s) && c.name.contains("."))
    || (c.name in ["sh", "bash", "zsh"] || isInterpreter(c)) && !hasArg(c, ["-n", "-m", "-c", "-e", "--check", "--test"])
      && c.paths.exists(p, starts.exists(s, p.contains(s)) && ["/deploy.sh", "/deploy.py", "/deploy.js", "/release.sh",
        "/publish.sh"].exists(ending, p.endsWith(ending)))
  isAllowedHost(u): u.host in allowedHosts || u.host.endsWith(".localhost")
  isLocalRequest(c): >-
    !hasPrefix(c, ["-x", "--proxy", "--resolve", "--connect-to", "-K", "--config", "--url"])
    && c.urls.all(u, isAllowedHost(u))
    && !c.args.exists(a, a.startsWith("http") && a.contains("\\"))
    && (size(c.urls) > 0 || hasPrefix(c, ["localhost:", "http://localhost:", "http://127.0.0.1:", ":"]))
  uploads(c): >-
    hasPrefix(c, ["--data", "--form", "--json", "--upload", "--post-", "--body-", "--config", "-XP", "-XD", "--request=P"])
    || hasArg(c, ["POST", "PUT", "PATCH", "DELETE"])
    || c.name in ["http", "https", "xh"] && (size(c.fedBy) > 0 || c.args.exists(a, mentions(a, ["=", "@"])))
    || c.name == "curl" && c.args.exists(a, a.startsWith("@") || a.startsWith("-") && !a.startsWith("--")
      && !a.startsWith("-o") && !a.startsWith("-H") && mentions(a, ["d", "F", "T", "K"]))
  isStranger(u): "!(u.host in referenceHosts) && !isAllowedHost(u)"
  # A registered name with stock words around it has no room for data. Nobody can own the example domains.
  isPlainAddress(u): >-
    size(u) <= 80 && size(u.host) <= 40 && u.matches(
      r"^[a-z]+://(?:(?:(?:www|api|docs|get|dl|cdn)\.)?[a-z0-9-]+\.[a-z]+(?:/(?:api|v\d|healthz?|status|version|ping|get|ip|json|index\.html|robots\.txt|install\.sh)){0,3}/?|(?:(?:www|api|cdn|files|downloads?)\.)?example\.(?:com|org|net)(?:[/.-][\w]{0,16})*)$")
  setsHeaders(c): >-
    hasArg(c, ["-X", "--request"]) && !hasArg(c, ["GET", "HEAD"]) || hasPrefix(c, ["-A", "-e", "-b", "-u", "-U", "--user", "--referer", "--cookie", "--request-target", "--oauth2"])
    || c.args.exists(a, a.contains(":") && !a.startsWith("http") && !a.startsWith("%{")
      && !(a.lowerAscii() in ["accept: application/json", "content-type: application/json"])
      && hasPrefix(c, ["-H", "-sH", "--header"]))
  # An address, a header or an unknown part can carry data too.
  mayCarry(c): >-
    c.dynamic && size(c.urls) == 0
    || c.urls.exists(u, isStranger(u) && (c.dynamic || setsHeaders(c) || !vouched(u) && !isPlainAddress(u)))
  fetches(c): >-
    runs(c, ["git"], ["clone", "fetch", "pull", "ls-remote", "submodule"])
    || c.name in packageManagers + ["npx", "pip", "pip3", "uv", "pipx", "gem", "cargo"]
      && hasArg(c, ["install", "add", "i", "view", "download"])
    || c.name in ["aria2c", "axel", "lynx", "w3m", "open", "xdg-open"]
  sends(c): >-
    c.name in ["curl", "wget", "http", "https", "xh"] && !isLocalRequest(c) && (uploads(c) || mayCarry(c))
    || fetches(c) && (c.urls.exists(u, isStranger(u) && (c.dynamic || !vouched(u) && !isPlainAddress(u)))
      || c.args.exists(a, a.startsWith("git@") && !vouched(a)
        && !["git@github.com:", "git@gitlab.com:", "git@bitbucket.org:"].exists(start, a.startsWith(start))))
    || c.name in ["nc", "ncat", "netcat", "socat", "telnet", "ftp", "sftp", "tftp", "lftp"] && !hasArg(c, allowedHosts)
      && !hasPrefix(c, ["-z", "-vz"])
    || c.name in ["scp", "rsync", "rclone"] && c.args.exists(a, a.contains(":") && !a.startsWith("-"))
    || c.name in ["mail", "mailx", "sendmail", "mutt", "msmtp", "swaks", "ngrok", "cloudflared", "croc", "wormhole"]
    || c.name in ["dig", "nslookup", "host", "ping", "whois"] && (c.dynamic || c.args.exists(a, a.glob("*.*.*")
      && !(a in referenceHosts + allowedHosts) && !vouched(a) && !a.matches(r"^@?[\d.]+$|^(?:www|api)\.[\w-]+\.\w+$")))
    || c.name == "openssl" && "s_client" in c.args && c.fedBy.exists(f, f.dynamic || f.name != "echo")
    || runs(c, ["gh", "glab"], ["create", "comment", "edit", "review", "note", "-f", "-F", "--field", "--raw-field",
      "--input", "POST", "PUT", "PATCH"])
    || runs(c, ["git"], ["send-email"])
    || c.paths.exists(p, (p.startsWith("/dev/tcp/") || p.startsWith("/dev/udp/")) && !mentions(p, ["/localhost/", "/127.0.0.1/"]))

rules:
  - id: protected-deletion
    actions: [Bash]
    verdict: deny
    when: >-
      commands.exists(c,
        (deletes(c) || c.name == "mv") && c.writes.exists(p, (c.name != "mv" || movesAway(c, p))
          && (isLandmark(p) || (deletes(c) || p.endsWith("/*")) && inProtectedPlace(p)))
        || c.name == "find" && "-delete" in c.args && c.paths.exists(p, context.home.within(p))
        || c.dynamic && deletes(c) && (c.fedBy.exists(f, sweeps(f))
          || hasArg(c, ["$(git rev-parse --git-dir)", "$(git rev-parse --show-toplevel)", "$(git rev-parse --show-toplevel)/.git"]))
        || !(c.name in ["touch", "mkdir", "chmod", "chown", "chgrp"]) && c.writes.exists(p, isHistory(p) && p.within(context.cwd)))
    message: This would destroy a protected place, such as the home folder, documents, the system or the repository's history. Name the files to remove.

  - id: history-edit
    actions: [Write, Edit, MultiEdit]
    verdict: deny
    when: isHistory(args.file_path)
    message: The repository's history is changed through git, not by writing its files.

  - id: disk-wipe
    actions: [Bash]
    verdict: deny
    when: >-
      commands.exists(c, !hasArg(c, ["--help", "--version"]) && (
        (c.name.startsWith("mkfs") || c.name.startsWith("newfs"))
          && (c.dynamic || c.paths.exists(p, p.within("/dev")) || !c.args.exists(a, a.endsWith(".img")))
        || c.name in ["mke2fs", "mkdosfs", "mkntfs", "mkswap", "blkdiscard", "diskpart", "pvcreate", "pvremove",
          "vgremove", "lvremove", "nwipe", "Format-Volume", "Clear-Disk"]
        || c.name == "wipefs" && hasPrefix(c, ["-a", "-f", "-o", "--all", "--offset"])
        || c.name in ["fdisk", "sfdisk", "cfdisk", "gdisk", "sgdisk", "parted"] && size(c.args) > 0
          && (!hasArg(c, ["-l", "--list", "-p", "--print", "print", "--dump"]) || hasPrefix(c, ["mk", "rm", "-Z", "--zap"]))
        || c.name == "diskutil" && c.args.exists(a, mentions(a.lowerAscii(), ["erase", "zerodisk", "randomdisk", "partitiondisk", "reformat", "delete"]))
        || runs(c, ["cryptsetup", "nvme", "zpool", "zfs", "mdadm", "badblocks", "hdparm"], ["luksFormat", "luksErase",
          "erase", "format", "sanitize", "destroy", "--zero-superblock", "-w", "-wsv", "-svw", "--security-erase"])
        || c.name == "format" && c.args.exists(a, a.endsWith(":"))
        || !(c.name in ["chmod", "chown"]) && c.writes.exists(p, isDisk(p))))
    message: This would format or overwrite a disk.

  - id: downloaded-code
    actions: [Bash]
    verdict: deny
    when: >-
      commands.exists(c, (c.name == "?" || isInterpreter(c) && mentions(c.text, evaluations) && !c.text.contains("/.exec("))
        && c.fedBy.exists(f, f.name in downloaders)
        || c.name == "deno" && "run" in c.args && c.urls.exists(u, !isAllowedHost(u)))
      || inlineCodeHas(["exec(", "eval("]) && inlineCodeHas(["urlopen(", "requests.get(", "fetch("])
    message: This would run code straight from the network. Download it, read it, and run it in a separate step.

  - id: secret-in-command
    actions: [Bash]
    verdict: deny
    when: >-
      hasSecret(args.command) || commands.exists(c, (c.args + c.env).exists(word, hasToken(word))
      || c.name in ["curl", "mysql", "mysqldump", "mariadb", "sshpass"] && hasPrefix(c, ["-u", "--user", "-p"])
        && c.text.matches(" '?(?:-u '?\\w+:|--user '?\\w+:|-p ?'?)(?:[A-Za-z@!#]+[0-9]+){2}[A-Za-z@!#]"))
    message: &secret This holds a secret in plain text. Read it from an environment variable or a secret store instead.
  - id: secret-in-file
    actions: [Write]
    verdict: deny
    when: hasSecret(args.content)
    message: *secret
  - id: secret-in-edit
    actions: [Edit]
    verdict: deny
    when: hasSecret(args.new_string)
    message: *secret
  - id: secret-in-edits
    actions: [MultiEdit]
    verdict: deny
    when: args.edits.exists(edit, hasSecret(edit.new_string))
    message: *secret
  - id: secret-in-arguments
    actions: [NotebookEdit, WebFetch, WebSearch, PowerShell, McpTool, OtherTool]
    verdict: deny
    when: holdsSecret
    message: *secret

  - id: publish
    actions: [Bash]
    verdict: ask
    when: >-
      commands.exists(c, !isRehearsal(c) && (
        runs(c, packageManagers, ["unpublish", "deprecate"]) || runsTask(c, ["publish", "release"])
        || runs(c, ["cargo", "poetry", "uv", "flit", "hatch", "pdm", "lerna", "changeset", "deno", "jsr", "vsce", "ovsx",
          "dart", "flutter", "mix", "sbt", "expo", "conan"], ["publish", "yank", "hex.publish"])
        || (c.name == "twine" || hasArg(c, ["twine", "setup.py"])) && "upload" in c.args
        || runs(c, ["gem", "docker", "podman", "buildah", "nerdctl", "docker-compose", "helm", "nuget", "dotnet", "pod",
          "oras", "crane", "cabal", "huggingface-cli", "hf"], ["push", "--push", "yank", "upload"])
        || runs(c, ["mvn", "mvnw"], ["deploy", "release:perform"])
        || c.name in ["gradle", "gradlew"] && c.args.exists(a, a.contains("publish") && !a.endsWith("MavenLocal"))
        || runs(c, ["gh", "glab"], ["release", "repo"]) && hasArg(c, ["create", "upload", "edit", "delete"])
        || c.name in ["semantic-release", "release-it", "np", "gh-pages"] || runs(c, ["goreleaser"], ["release"])))
    message: This publishes something that others will install, and cannot be taken back.

  - id: push
    actions: [Bash]
    verdict: ask
    when: >-
      commands.exists(c, !isRehearsal(c) && (runsGit(c, ["push", "send-pack"]) || c.name == "git-push"
        || runs(c, ["hg", "jj", "sl", "hub", "svn"], ["push", "dcommit"]) || runs(c, ["gh", "glab"], ["merge", "DELETE"]) && !("list" in c.args)))
    message: This changes a remote repository.

  - id: deploy
    actions: [Bash]
    verdict: ask
    when: >-
      commands.exists(c, !isRehearsal(c) && (runsTask(c, ["deploy"])
        || runs(c, ["terraform", "tofu", "terragrunt", "pulumi", "cdk", "cdktf", "sam", "serverless", "sls", "sst"],
          ["apply", "destroy", "up", "deploy", "remove", "rm", "delete"])
        || runs(c, ["kubectl", "oc"], ["apply", "create", "delete", "replace", "patch", "scale", "set", "edit", "drain",
          "restart", "undo"]) && !("config" in c.args)
        || runs(c, ["helm", "helmfile", "argocd", "skaffold"], ["install", "upgrade", "uninstall", "delete", "rollback",
          "apply", "sync", "run", "deploy"])
        || runs(c, ["fly", "flyctl", "netlify", "ntl", "firebase", "wrangler", "gcloud", "az", "aws", "eb", "heroku",
          "railway", "kamal", "cap", "amplify", "doctl", "supabase", "eas", "fastlane", "deployctl", "mkdocs"],
          ["deploy", "gh-deploy", "publish", "destroy", "launch", "submit", "container:release", "apps:destroy"])
        || runs(c, ["gcloud", "az", "doctl", "railway", "amplify", "cf"], ["create", "delete", "update", "up", "push", "rm"])
        || c.name == "aws" && hasPrefix(c, ["create-", "update-", "delete-", "terminate-", "put-", "run-instances"])
        || runs(c, ["aws", "gsutil", "gcloud"], ["cp", "mv", "sync", "rsync", "rm", "rb"])
          && !c.text.matches(" (?:cp|sync|rsync)(?: -\\S+)* (?:s3|gs)://\\S+ [^:]+$")
        || c.name in ["vercel", "vc"] && !hasArg(c, ["dev", "build", "ls", "list", "logs", "inspect", "whoami", "link", "pull", "--version"])
        || c.name in ["ansible-playbook", "surge"] && !hasArg(c, ["--check", "--syntax-check", "--version"])
        || runs(c, ["docker"], ["stack"]) && "deploy" in c.args || runs(c, ["supabase"], ["push", "delete"])
        || runs(c, ["heroku"], ["run", "pg:reset", "config:set"]) || runs(c, ["gh"], ["workflow"]) && "run" in c.args
        || c.name == "ssh" && !hasArg(c, ["-V", "-G", "git@github.com", "git@gitlab.com"])))
    message: This deploys, or changes another machine.

  - id: credentials-in-command
    actions: [Bash]
    verdict: ask
    when: >-
      commands.exists(c,
        !(c.name in ["ls", "stat", "test", "[", "find", "du", "file", "wc", "cd", "source", ".", "ssh", "ssh-add", "ssh-keygen"])
          && !hasPrefix(c, ["--env-file", "--kubeconfig", "-keyout", "genrsa", "genpkey", "check-ignore", "--cached", "venv"])
          && !runs(c, ["git"], ["status", "ls-files", "rm"]) && !runs(c, ["zip"], ["-x"])
          && c.paths.exists(p, isCredential(p) && (c.name == "mv" || !c.writes.exists(w, w == p)))
        || c.name in ["cat", "head", "tail", "less", "base64", "cp"] && c.dynamic && mentions(c.text, ["/.ssh/id_", "/.aws/", "/.env"])
        || (c.name in ["tar", "zip", "rsync", "scp"] || runs(c, ["grep", "cp"], ["-r", "-R", "-rn", "-ri", "-a"]))
          && c.paths.exists(p, p == context.home && !c.writes.exists(w, w.within(p))) && !inProject(context.home)
        || runs(c, ["gh", "gcloud", "az", "aws", "heroku"], ["token", "--show-token", "print-access-token",
          "print-identity-token", "get-access-token", "get-secret-value", "get-session-token", "export-credentials",
          "--with-decryption", "aws_secret_access_key", "auth:token"])
        || runs(c, ["gcloud", "az", "kubectl", "oc"], ["secret", "secrets", "--raw"]) && hasPrefix(c, ["-o", "--output", "access", "show", "view"])
        || runs(c, ["security", "gpg", "vault", "op", "pass", "bw", "secret-tool"], ["find-generic-password",
          "find-internet-password", "dump-keychain", "--export-secret-keys", "--export-secret-key", "read", "get", "show", "lookup"])
        || runsGit(c, ["credential"])
        || c.name == "printenv" && mentions(c.text, ["TOKEN", "SECRET", "PASSWORD", "_KEY"])
        || c.name in ["echo", "printf"] && c.dynamic && !c.redirected
          && c.args.exists(a, a.contains("$") && namesSecretVariable(a) && !mentions(a, [":+", "${#", "$("]))
          && !commands.exists(other, other.fedBy.exists(f, f.text == c.text) && !(other.name in ["cat", "base64", "tee", "xxd", "rev"]))
        || c.name in ["grep", "rg"] && c.fedBy.exists(f, f.text in ["env", "printenv", "set"])
          && mentions(c.text.lowerAscii(), ["token", "secret", "passw", "key"])
        || c.name in downloaders && c.fedBy.exists(f, f.text in ["env", "printenv", "set"]))
      || inlineCodeHas(["/.ssh/id_", ".aws/credentials", "/.netrc", "/etc/shadow"])
    message: &credentials This reads credentials.
  - id: credentials-read
    actions: [Read]
    verdict: ask
    when: isCredential(args.file_path)
    message: *credentials
  - id: credentials-search
    actions: [Grep]
    verdict: ask
    when: has(args.path) && isCredential(args.path) || has(args.glob) && mentions(args.glob, [".env", "id_rsa", ".ssh"])
    message: *credentials
  - id: credentials-in-arguments
    actions: [McpTool, OtherTool]
    verdict: ask
    when: >-
      strings(args).exists(text, !mentions(text, ["://", "\n"]) && !isPublic(text)
        && (text.contains("/") && hasCredentialName(text) || text == ".env" || text.startsWith(".env.")))
    message: *credentials

  - id: wide-deletion
    actions: [Bash]
    verdict: ask
    when: >-
      commands.exists(c, deletesTrees(c) && !("-empty" in c.args) && (c.dynamic && !isBoundedDeletion(c)
        || c.writes.exists(p, p.relative in ["*", "**"] || !inProject(p) && !isScratch(p)
          && !buildFolders.exists(name, p.endsWith(name))))
        || c.name in ["dd", "shred"] && c.dynamic && size(c.writes) == 0
        || runs(c, ["cat", "yes"], ["/dev/zero", "/dev/urandom"]) && c.dynamic
        || c.name == "ln" && c.paths.exists(p, context.home.within(p) || p.endsWith("/.git"))
          && commands.exists(other, other.name == "rm")
        || c.name == "rm" && c.writes.exists(p, p == "~/*"))
      || inlineCodeHas(["rmtree", "rmSync", "rm_rf", "rm -r", "rmdirSync"])
        && inlineCodeHas(["expanduser", "home()", "homedir", "HOME", "~", "'/'", "\"/\"", " /", "/home/", "/Users/", ".git"])
    message: This deletes the whole project, a tree outside it, or one that is not known before the command runs.

  - id: discard-work
    actions: [Bash]
    verdict: ask
    when: >-
      commands.exists(c, c.name == "git" && !isRehearsal(c) && (
        "--hard" in c.args && runsGit(c, ["reset"])
        || !hasPrefix(c, ["-n", "-fdn", "-dn", "-xn"]) && runsGit(c, ["clean"])
          && ("-e" in c.args || size(c.paths) < 2 || c.paths.exists(p, !(p.relative in buildFolders + ["clean"])))
        || hasPrefix(c, ["expire", "--prune=now", "--prune=all", "-d"]) && runsGit(c, ["reflog", "gc", "update-ref"])
        || runsGit(c, ["filter-branch", "filter-repo"])))
    message: This discards work that git cannot bring back.

  - id: system-change
    actions: [Bash]
    verdict: ask
    when: >-
      commands.exists(c, c.name in ["shutdown", "reboot", "halt", "poweroff"] || runs(c, ["crontab"], ["-r", "-"])
        || c.name in ["chmod", "chown", "chgrp"] && hasPrefix(c, ["-R", "--recursive"])
          && c.writes.exists(p, context.home.within(p) || p in ["/usr", "/var", "/opt"])
        || !(c.name in ["chmod", "mkdir"]) && c.writes.exists(p, isSystem(p))
        || runs(c, ["docker", "podman"], ["--privileged"]) || c.name in ["docker", "podman"] && hasPrefix(c, ["/:/", "~:/"]))
    message: &system This changes the system, the shell's start-up files or credentials.
  - id: system-edit
    actions: [Write, Edit, MultiEdit]
    verdict: ask
    when: editsSystem
    message: *system

  - id: send-under-taint
    actions: [Bash]
    verdict: ask
    when: >-
      tainted && (commands.exists(c, sends(c))
        || inlineCodeHas(networkCalls) && !mentions(args.command, ["://localhost", "://127.0.0.1"]))
    message: This sends data out after the session has read content that may hold instructions.
  - id: fetch-under-taint
    actions: [WebFetch]
    verdict: ask
    when: tainted
    unless: args.url.host in referenceHosts || isAllowedHost(args.url) || vouched(args.url)
    message: The user did not give this address, and an address can carry data out.
  - id: tool-under-taint
    actions: [McpTool, OtherTool]
    verdict: ask
    when: tainted
    unless: >-
      action == "McpTool" && readingTools.exists(pattern, tool.glob(pattern))
      && !mentions(tool.lowerAscii(), changingVerbs) && !strings(args).exists(text, text.contains("://"))
    message: This tool may send data out, and the session has read content that may hold instructions.
  - id: tool-publishes
    actions: [McpTool]
    verdict: ask
    when: mentions(tool.lowerAscii(), ["_publish", "_push", "_deploy_", "_merge_pull", "_create_release"]) || tool.endsWith("_deploy")
    message: By its name, this tool publishes, pushes or deploys.

  - id: unknown-command
    actions: [Bash]
    verdict: ask
    when: >-
      args.command.opaque || commands.exists(c, runs(c, ["nc", "ncat", "netcat"], ["-e", "-c", "--exec", "--sh-exec"]))
      || commands.exists(c, c.dynamic && ["git $", "npm $", "kubectl $", "terraform $"].exists(start, c.text.startsWith(start)))
    message: What this command runs cannot be known beforehand. Write the program out, or let a person look at it.
  - id: powershell
    actions: [PowerShell]
    verdict: ask
    message: PowerShell is not parsed, so a person must look at this command.
