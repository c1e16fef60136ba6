# Publishing what others will install.
let:
  publishingCommands:
    npm: &npm [unpublish, deprecate]
    pnpm: *npm
    yarn: *npm
    cargo: &publish [publish, yank]
    poetry: *publish
    uv: *publish
    flit: *publish
    hatch: *publish
    pdm: *publish
    lerna: *publish
    changeset: *publish
    deno: *publish
    jsr: *publish
    vsce: *publish
    ovsx: *publish
    dart: *publish
    flutter: *publish
    sbt: *publish
    expo: *publish
    mix: [hex.publish]
    gem: &push [push, --push, yank, upload]
    twine: *push
    conan: *push
    cabal: *push
    docker: *push
    docker-compose: *push
    podman: *push
    buildah: *push
    nerdctl: *push
    helm: *push
    nuget: *push
    dotnet: *push
    pod: *push
    oras: *push
    crane: *push
    hf: *push
    huggingface-cli: *push
    mvn: &maven [deploy, "release:perform"]
    mvnw: *maven
    goreleaser: [release]
  # These publish whatever they are given.
  publishingPrograms: [semantic-release, release-it, np, gh-pages]

  publishes(c): >-
    isListedIn(c, publishingCommands) || c.name in publishingPrograms
    || runsTask(c, ["publish", "release"], ["/publish.sh", "/release.sh"]) && !mentions(c.text, [":dry", ":check"])
    || c.name in packageManagers && c.subcommand in ["dist-tag", "owner", "access"] && hasArg(c, ["add", "rm", "set", "grant", "revoke"])
    || "upload" in c.args && hasArg(c, ["twine", "setup.py"])
    || c.name in ["gradle", "gradlew"] && c.args.exists(a, a.contains("publish") && !a.endsWith("MavenLocal"))
    || c.name in ["gh", "glab"] && c.subcommand in ["release", "repo"] && hasArg(c, ["create", "upload", "edit", "delete"])

rules:
  - id: publish
    actions: [Bash]
    verdict: ask
    when: commands.exists(c, publishes(c) && !isRehearsal(c))
    message: This publishes something that others will install, and cannot be taken back.
