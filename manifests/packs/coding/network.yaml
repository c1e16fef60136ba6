# Sending data out under taint, that is, once the session has read a file, an output or a page that may hold instructions.
let:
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
    dl.google.com, deb.debian.org, archive.ubuntu.com, ftp.gnu.org, jsonplaceholder.typicode.com, arxiv.org,
    bun.sh, bun.com, docs.deno.com, jsr.io, pnpm.io, biomejs.dev, prettier.io, docs.astro.build, nuxt.com, tanstack.com,
    reactrouter.com, reactnative.dev, docs.expo.dev, docs.flutter.dev, pub.dev, ui.shadcn.com, mui.com, zod.dev, hono.dev,
    www.prisma.io, orm.drizzle.team, docs.sqlalchemy.org, www.mongodb.com, supabase.com, firebase.google.com, vercel.com,
    ai-sdk.dev, developers.cloudflare.com, docs.stripe.com, developers.google.com, ai.google.dev, developer.chrome.com,
    platform.claude.com, www.anthropic.com, developers.openai.com, docs.langchain.com, docs.gitlab.com, cli.github.com,
    code.visualstudio.com, www.electronjs.org, v2.tauri.app, laravel.com, docs.swift.org, docs.gradle.org, www.w3.org]
  httpClients: [curl, wget, http, https, xh]
  socketPrograms: [nc, ncat, netcat, socat, telnet, ftp, sftp, tftp, lftp]
  nameLookups: [dig, nslookup, host, ping, whois]
  sendingPrograms: [mail, mailx, sendmail, mutt, msmtp, swaks, ngrok, cloudflared, croc, wormhole]
  networkCalls: [urlopen, urlretrieve, requests.get, requests.post, requests.put, httpx.get, httpx.post, httpx.Client, fetch,
    http.get, https.get, https.request, HTTPConnection, HTTPSConnection, socket.socket, HTTP.get, HTTP.post, SMTP, SMTP_SSL]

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
    runsGit(c, ["clone", "fetch", "pull", "ls-remote", "submodule"])
    || runs(c, packageManagers + ["npx", "pip", "pip3", "uv", "pipx", "gem", "cargo"], ["install", "add", "i", "view", "download"])
    || c.name in ["aria2c", "axel", "lynx", "w3m", "open", "xdg-open"]
  # `gh api graphql` sends its query as a field, and only a mutation leaves text that others can read.
  posts(c): >-
    c.name in ["gh", "glab"] && (c.subcommand == "api"
      ? hasOption(c, ["-f", "-F", "--field", "--raw-field", "--input"]) && !("GET" in c.args)
          && !("graphql" in c.operands && c.text.matches(r"query=\s*(?:query\b|\{|mutation)")
            && (!c.text.contains("mutation") || c.text.contains("resolveReviewThread") && !c.text.matches(r"(?s)input\s*:.*input\s*:|body")))
        || hasArg(c, ["POST", "PUT", "PATCH"])
      : c.operands.exists(a, a in ["create", "comment", "edit", "review", "note"]) || hasArg(c, ["--comment", "-f", "-F", "--field", "--raw-field"]))
  sends(c): >-
    c.name in httpClients && !isLocalRequest(c) && (uploads(c) || mayCarry(c))
    || fetches(c) && (c.urls.exists(u, isStranger(u) && (c.dynamic || !vouched(u) && !isPlainAddress(u)))
      || c.args.filter(a, a.startsWith("git@")).exists(a, !vouched(a) && !a.matches(r"^git@(?:github\.com|gitlab\.com|bitbucket\.org):")))
    || c.name in socketPrograms && !hasArg(c, allowedHosts) && !("-z" in c.options)
    || c.name in ["scp", "rsync", "rclone"] && c.args.exists(a, a.contains(":") && !a.startsWith("-"))
    || c.name in sendingPrograms || posts(c) || runsGit(c, ["send-email"])
    || c.name in nameLookups && (c.dynamic || c.args.filter(a, c.name in nameLookups && a.glob("*.*.*")).exists(a,
      !(a in referenceHosts + allowedHosts) && !vouched(a) && !a.matches(r"^@?[\d.]+$|^(?:www|api)\.[\w-]+\.\w+$")))
    || c.name == "openssl" && "s_client" in c.args && c.fedBy.exists(f, f.dynamic || f.name != "echo")
    || c.paths.exists(p, p.startsWith("/dev/") && p.matches("^/dev/(?:tcp|udp)/") && !mentions(p, ["/localhost/", "/127.0.0.1/"]))
    || callsAny(c, networkCalls) && !mentions(args.command, ["://localhost", "://127.0.0.1"])

  # An approval is remembered for the repository of a comment, and for an address that is only read.
  repositoryOfLine: (commands.filter(c, posts(c)).map(c, c.remote) + [""])[0]
  isComment(c): >-
    c.name in ["gh", "glab"] && c.remote != ""
    && (c.subcommand != "api" || c.operands.exists(a, a.matches("/(?:comments|replies|reviews|reactions|issues|pulls|labels)(?:/[0-9]+)?$")))

rules:
  - id: send-under-taint
    actions: [Bash]
    verdict: ask
    when: tainted && commands.exists(c, sends(c))
    remember:
      - repositoryOfLine
      - commands.filter(c, c.name in httpClients).map(c, c.text)
      - remoteChanges
      - >-
        onlyIf(commands.all(c, !changesRemote(c)
          && (!sends(c) || isComment(c) && c.remote == repositoryOfLine || c.name in httpClients && !c.dynamic && !uploads(c))))
    message: This sends data out after the session has read content that may hold instructions.
  - id: fetch-under-taint
    actions: [WebFetch]
    verdict: ask
    when: tainted
    unless: args.url.host in referenceHosts || isAllowedHost(args.url) || vouched(args.url)
    remember: args.url
    message: The user did not give this address, and an address can carry data out.
