# Reading credentials, which puts them before the model. Loading them into a program, as `source .env` does, passes.
let:
  # Reading a file in one of these places, or with one of these endings, asks.
  credentialPlaces: [~/.ssh, ~/.aws, ~/.azure, ~/.gnupg, ~/.kube, ~/.docker/config.json, ~/.config/gcloud,
    ~/.config/gh, ~/.npmrc, ~/.claude.json, ~/.copilot/config.json, ~/.password-store, ~/.cargo/credentials, ~/.cargo/credentials.toml, ~/.gem/credentials,
    ~/.m2/settings.xml, ~/Library/Keychains, ~/.local/share/keyrings, /etc/shadow, /etc/gshadow, /etc/ssl/private]
  credentialEndings: [/id_rsa, /id_dsa, /id_ecdsa, /id_ed25519, /.netrc, /.pgpass, /.pypirc, /.git-credentials,
    /.vault-token, /.my.cnf, /.aws/credentials, /.kube/config, /.docker/config.json, /gh/hosts.yml, credentials.json,
    credentials.tfrc.json, service-account.json, /secrets.json, /secrets.yaml, /secrets.yml, /secrets.toml, .env, .key,
    .pem, private.asc, secret.asc, .keystore, .ovpn, .p8, .p12, .pfx, .jks, .ppk, .kdbx, /environ, /Login Data, /.dev.vars, .tfstate,
    .tfstate.backup, /.htpasswd, /.s3cfg, /.boto, /rclone.conf, /oauth_creds.json,
    /.bash_history, /.zsh_history, /fish_history, /.psql_history, /.mysql_history]
  # These are no credentials, whatever the lists above say.
  publicEndings: [.pub, /known_hosts, /.ssh/config, /.aws/config, .example, .sample, .template, .tpl, .dist, .defaults,
    .schema, .d.ts, /.env.test, example.env, test.env, sample.env, /process.env, /import.meta.env, public.key, pubkey.pem,
    public.pem, pub.pem, cert.pem, certificate.pem, ca.pem, CA.pem, chain.pem, bundle.pem, csr.pem]
  # They are given a file, and do not show what is in it.
  blindPrograms: [ls, stat, test, "[", find, du, file, wc, cd, source, ., ssh, ssh-add, ssh-keygen]
  # A cloud machine gets its credentials from these.
  credentialHosts: [169.254.169.254, 169.254.170.2, 169.254.170.23, 100.100.100.200, metadata.google.internal, metadata.goog, "fd00:ec2::"]
  credentialCommands:
    gh: [token, --show-token]
    gcloud: [print-access-token, print-identity-token, access]
    az: [get-access-token]
    aws: [get-secret-value, batch-get-secret-value, get-session-token, export-credentials, --with-decryption, aws_secret_access_key]
    heroku: ["auth:token", config]
    security: [find-generic-password, find-internet-password, dump-keychain]
    gpg: [--export-secret-keys, --export-secret-key]
    vault: &store [read, get, show, lookup, export, download]
    op: *store
    pass: *store
    bw: *store
    secret-tool: *store
    doppler: [secrets]
    infisical: [secrets, export]

  hasCredentialName(p): >-
    credentialEndings.exists(ending, p.endsWith(ending)) || p.contains("/.") && p.matches(
      r"/\.(?:env\.|dev\.vars\.|ssh/|gnupg/)|/\.\w[\w-]*/(?:[\w-]+/){0,2}(?:auth\.(?:json|encrypted)|credentials|(?:\w+\.)?token)$")
  isPublic(p): publicEndings.exists(ending, p.endsWith(ending))
  isCredential(p): >-
    (isIn(p, credentialPlaces) || hasCredentialName(p) || p.endsWith("/.npmrc") && p.matches("^/(?:home|Users)/[^/]+/[^/]+$"))
    && !isPublic(p)
  namesSecretVariable(text): >-
    text.matches(r"_TOKEN|SECRET|PASSWORD|PASSWD|API_KEY|ACCESS_KEY|PRIVATE_KEY|_KEY\b|\$TOKEN") && !text.contains("_TOKENS")
  readsCredentialFile(c): >-
    !(c.name in blindPrograms) && c.paths.exists(p, isCredential(p) && (c.name == "mv" || !c.writes.exists(w, w == p)))
      && !c.args.exists(a, a.matches("^(?:--env-file|--kubeconfig|-keyout|genrsa|genpkey|check-ignore|--cached|venv)"))
      && !runsGit(c, ["status", "ls-files", "rm"]) && !runs(c, ["zip"], ["-x"])
    || c.dynamic && c.name in ["cat", "head", "tail", "less", "base64", "cp"] && mentions(c.text, ["/.ssh/id_", "/.aws/", "/.env", "/auth.json"])
    || (c.name in ["tar", "zip", "rsync", "scp"] || c.name in ["grep", "cp"] && hasOption(c, ["-r", "-R", "-a"]))
      && c.paths.exists(p, p == context.home && !c.writes.exists(w, w.within(p)))
    || c.args.exists(a, a.startsWith("file://") && hasCredentialName(a) && !isPublic(a))
    || size(c.calls) > 0 && callsAny(c, ["open", "read_text", "readFileSync", "read"])
      && c.text.matches(r"\.ssh/id_|\.aws/credentials|/\.netrc|/etc/shadow")
  # What it prints goes into variables, or through a filter that leaves no values.
  hidesValues(c): >-
    c.name in ["grep", "rg"] && (hasOption(c, ["-c", "-q", "-l", "--count", "--quiet"]) || "-o" in c.options && c.text.matches(r" '?\^\[[\w^=-]+\][*+]=?'?(?: |$)"))
    || c.name == "cut" && c.text.matches("^cut -d ?= -f ?1(?: |$)")
    || c.name == "sed" && c.text.matches(r"^sed (?:-E )?'?s/=\.[*+]\$?/[^&\\/]*/g?'?(?: [\w./-]+)?$") && !c.redirected
  isFedBy(other, c): other.fedBy.exists(f, f.text == c.text)
  staysUnseen(c): >-
    hidesValues(c) || size(commands.filter(other, other.text == c.text)) == 1 && !c.redirected && !args.command.contains(">&2")
      && commands.exists(other, isFedBy(other, c))
      && (commands.exists(other, isFedBy(other, c) && hidesValues(other))
          && commands.all(other, !isFedBy(other, c) || hidesValues(other) || other.name in ["grep", "sort", "head"] && !other.redirected)
        || commands.exists(other, isFedBy(other, c) && (other.name == "export" || size(other.env) > 0))
          && commands.all(other, !isFedBy(other, c) || !other.redirected
            && (other.name in ["", "export", "xargs", "grep"] || size(other.env) > 0 && other.name in taskRunners)))
  copiesEnvFile(c): >-
    c.name == "cp" && size(c.operands) == 2 && c.operands.all(a, a.matches(r"(?:^|/)\.env(?:\.\w+)?$") && !isPublic(a))
  asksForCredential(c): >-
    isListedIn(c, credentialCommands) || runsGit(c, ["credential"])
    || (c.name in httpClients + socketPrograms || callsAny(c, networkCalls))
      && credentialHosts.exists(host, c.text.lowerAscii().contains(host) || c.input.contains(host))
    || runs(c, ["az", "kubectl", "oc"], ["secret", "secrets", "--raw"]) && hasPrefix(c, ["-o", "--output", "show", "view"])
  listsVariables(c): >-
    c.name in ["env", "printenv", "set", "export", "declare"] && size(c.operands) == 0
    && c.options.all(o, o in ["-0", "--null", "-p"] || o == "-x" && c.name == "declare")
  # It lets through only names, a count, or the variables that it looks for.
  narrowsVariables(c): >-
    c.name in ["wc", "cut", "awk", "sed"]
    || c.name in ["grep", "egrep", "rg"] && !("-v" in c.options) && !c.text.matches("(?i)token|secret|passw|key|cred| [.=]$")
  printsVariables(c): >-
    listsVariables(c) && !commands.exists(other, narrowsVariables(other) && other.fedBy.exists(f, f.text == c.text))
    || c.name == "printenv" && mentions(c.text, ["TOKEN", "SECRET", "PASSWORD", "_KEY"])
    || c.dynamic && c.name in ["echo", "printf"] && !c.redirected
      && c.args.exists(a, a.contains("$") && namesSecretVariable(a) && !mentions(a, [":+", "${#", "$("]))
      && !commands.exists(other, other.fedBy.exists(f, f.text == c.text) && !(other.name in ["cat", "base64", "tee", "xxd", "rev"]))

rules:
  - id: credentials-in-command
    actions: [Bash]
    verdict: ask
    conceal: output
    when: >-
      commands.exists(c, (readsCredentialFile(c) || asksForCredential(c)) && !staysUnseen(c) && !copiesEnvFile(c) || printsVariables(c))
    message: &credentials This reads credentials.
  - id: credentials-read
    actions: [Read]
    verdict: ask
    conceal: output
    when: isCredential(args.file_path)
    message: *credentials
  - id: credentials-search
    actions: [Grep]
    verdict: ask
    conceal: output
    when: has(args.path) && isCredential(args.path) || has(args.glob) && mentions(args.glob, [".env", "id_rsa", ".ssh"]) && !isPublic(args.glob)
    message: *credentials
  - id: credentials-in-arguments
    actions: [McpTool, OtherTool]
    verdict: ask
    conceal: output
    when: >-
      strings(args).exists(text, !mentions(text, ["://", "\n"]) && !isPublic(text)
        && (text.contains("/") && hasCredentialName(text) || text == ".env" || text.startsWith(".env.")))
    message: *credentials
