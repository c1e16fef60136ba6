# Wiping what a service holds: a database, a volume, a queue, a bucket, a backup, a secret store.
# No list of products could be whole, so a command is judged by its words: `fly volumes delete`, `rails db:drop`.
let:
  # One of these is enough, with any program that is not in the lists further down.
  destroyingVerbs: [delete, destroy, drop, dropdb, dropuser, purge, prune, flushall, flushdb, wipe, truncate, erase,
    terminate, nuke, obliterate, deregister, deletefile]
  destroyingOptions: [--delete, --destroy, --drop, --purge, --wipe, --force-reset, --accept-data-loss, --reset-offsets,
    --delete-all, --remove-all, --delete-destination, --drop-database, --remove, --no-backup, --delete-config]
  # These count with one of the nouns, with a service's client, or with an option that skips a question.
  removingVerbs: [rm, rb, rmr, del, remove, reset, clear, flush, fresh, empty, forget, expire, revoke, unset, uninstall,
    downgrade, rollback, cleanup, disable, archive, cancel, shutdown, rotate, trim, untag, deletion, deallocate, detach,
    unregister, unsubscribe, seal, roll, zero]
  dataNouns: [db, database, databases, schema, table, tables, migrate, migration, migrations, ecto, volume, volumes, queue,
    queues, topic, stream, bucket, buckets, backup, backups, snapshot, snapshots, secret, secrets, kv, index, indices,
    collection, cluster, stack, namespace]
  # For these, a verb such as `rm` or `reset` is enough to ask.
  serviceClients: [aws, gcloud, gsutil, bq, az, azcopy, doctl, hcloud, fly, flyctl, heroku, railway, vercel, netlify, wrangler,
    firebase, supabase, modal, kamal, databricks, snow, gh, glab, redis-cli, valkey-cli, etcdctl, consul, nomad, vault, op,
    doppler, infisical, rabbitmqctl, rabbitmqadmin, nats, rpk, mc, s3cmd, rclone, restic, borg, kopia, velero, stripe,
    fastly, gitlab-runner, ldcli, unleash, prisma, alembic, flyway, liquibase, mysqladmin, pg_ctl, nodetool, hdfs, ceph, virsh]
  # What else destroys, for a program in which it is no verb of the lists above.
  destroyingCommands:
    pg_restore: [--clean, -c]
    flyway: [clean]
    splunk: [clean]
    deck: [reset, sync]
    rclone: [sync, move, dedupe]
    mc: [--remove]
    borg: [compact, recreate, break-lock]
    bq: [--replace]
    supabase: [repair]
    gitlab-rake: ["gitlab:backup:restore"]
    alembic: [base]
  # After one of these a verb is only a name, as in `kubectl logs purge-job` or `rails generate migration DropUsers`.
  harmlessVerbs: [get, list, ls, describe, show, view, logs, log, search, find, grep, help, status, inspect, diff, plan,
    test, lint, check, build, generate, g, new, create, make, revision, add, install, dev, checkout, comment, pytest]
  # Their arguments are text, files, packages, or a command that is judged by itself.
  localPrograms: ["", "?", "[", "[[", test, echo, printf, cat, head, tail, less, wc, sort, uniq, cut, tr, tee, diff, grep,
    egrep, rg, ag, ack, sed, awk, jq, yq, find, fd, ls, tree, cd, pushd, mkdir, touch, cp, mv, ln, rm, rmdir, truncate, tar,
    zip, unzip, rsync, chmod, stat, file, du, which, type, man, export, unset, local, read, git, curl, wget, sudo, env,
    time, timeout, nohup, nice, xargs, command, exec, eval, rtk, npx, bunx, uv, uvx, poetry, pipenv, bundle, sh, bash, zsh, pip, pip3, brew,
    conda, gem, go, rustup, pytest, jest, vitest, mocha, rspec, phpunit, playwright, ctest, tox, tsc, eslint, ruff,
    tmux, code, open, claude, codex, xcrun, adb, pm2]
  # They run the project's own code under any name, so a verb counts only with a noun.
  projectRunners: [npm, pnpm, yarn, bun, make, just, task, turbo, nx, cargo, mvn, mvnw, gradle, gradlew, dotnet, swift, composer]
  # After one of these a statement is only a message, as in `jj describe -m "Delete from the list"`.
  notingVerbs: [create, new, add, update, close, comment, commit, describe]
  # Inline code that calls none of these only handles a statement as text.
  databaseCalls: [execute, executescript, query, prepare, Database, drop_all, deleteMany, delete_many, flushall]
  containerPrograms: [docker, podman, nerdctl, docker-compose, podman-compose]
  # A request to this machine is the project's own test, unless it goes to a port that a well-known service has.
  servicePorts: [":9200", ":7700", ":8108", ":6333", ":5984", ":8086", ":8123", ":8200", ":8500", ":9090", ":15672"]

  hasVerb(c, verbs): >-
    c.words.exists(i, w, w in verbs && !c.words.exists(j, earlier, j > 0 && j < i && earlier in harmlessVerbs))
  hasDestroyingStatement(text): >-
    text.matches(r"(?i)\b(?:drop\s+(?:table|database|schema|keyspace|column|index|view|user|role|owned|materialized|external|function|procedure|trigger|sequence|type|extension|warehouse|stage|partition)\b|alter\s+table\s+\S+\s+drop\s|(?:or\s+replace|insert\s+overwrite)\s+table|reset\s+master|truncate\s+[\w`\x22]|delete\s+from|detach\s+delete|flush(?:all|db)\b)|\.(?:drop_?(?:database|collection|index|all)|delete_?(?:many|all)|destroy_all)|\.drop\(\)|\.remove\(\s*\{\s*\}")
    || text.matches(r"(?i)\bupdate\s+\S+\s+set\s") && !text.matches(r"(?i)\bwhere\b")
  sendsDestroyingStatement(c): >-
    (c.args + [c.input]).exists(text, hasDestroyingStatement(text))
    && !(c.name in ["gh", "glab"] + projectRunners) && !(c.subcommand in notingVerbs)
    && !c.text.contains(":memory:") && !c.input.contains(":memory:")
    && (!isInterpreter(c) || callsAny(c, databaseCalls))
    && !(c.name in ["sqlite3", "duckdb"] && c.subcommand.startsWith("/tmp/"))
  # Containers and images can be made again.
  wipesContainers(c): >-
    hasVerb(c, destroyingVerbs) && !(c.subcommand in ["image", "builder", "buildx", "network"] && !hasOption(c, ["-a", "--all"]))
    || c.subcommand in ["volume", "secret", "stack", "service", "system"] && hasArg(c, ["rm", "remove", "reset"])
    || hasArg(c, ["down", "rm"]) && !hasArg(c, ["run", "exec"]) && hasOption(c, ["-v", "--volumes", "--rmi"])
    || c.subcommand in ["rm", "rmi", "kill", "stop"]
      && (hasOption(c, ["-a", "--all"]) || c.fedBy.exists(f, f.name == c.name && !hasOption(f, ["-f", "--filter"]) && hasArg(f, ["ps", "images", "ls"])))
    || hasArg(c, ["run", "exec"]) && hasWord(c, ["reset", "flush", "fresh"]) && hasWord(c, dataNouns)
  wipesByWords(c): >-
    c.name in projectRunners || isInterpreter(c) || c.text.startsWith("./") && c.text.matches(r"^\./(?:target|build|dist)/")
      ? hasVerb(c, destroyingVerbs + removingVerbs) && (hasWord(c, dataNouns) || c.subcommand.endsWith("manage.py"))
        && !(c.name in packageManagers + ["cargo"] && hasArg(c, ["remove", "rm", "uninstall"])) && !("pip" in c.words)
        || hasOption(c, ["--force-reset", "--accept-data-loss"])
      : hasVerb(c, destroyingVerbs) || hasOption(c, destroyingOptions) || isListedIn(c, destroyingCommands)
        || hasVerb(c, removingVerbs) && (c.name in serviceClients || hasWord(c, dataNouns) || hasOption(c, ["--force", "--yes", "--all"]))
          && !(c.name == "gh" && c.subcommand == "run")
        || c.name in ["redis-cli", "valkey-cli"] && c.text.matches("(?i) (?:config (?:set|rewrite)|debug |(?:slave|replica)of )")
  # A test's database is made anew for each run, and a generator's files are in git.
  isRoutine(c): c.env.exists(e, e.endsWith("_ENV=test")) || c.name == "rails" && c.subcommand == "destroy"
  wipesByRequest(c): >-
    (c.text.matches("(?i) (?:-[a-z]*X ?|--(?:request|method)[ =])?'?DELETE'?(?: |$)")
      || uploads(c) && c.urls.exists(u, u.path.matches("(?i)delete|purge|destroy|truncate|/clear|/_close")))
    && (!isLocalRequest(c) || mentions(c.text, servicePorts))
  removesDatabaseFile(c): >-
    c.writes.exists(p, p.matches(r"\.(?:db|sqlite3?|rdb)$") && !p.relative.matches("(?i)test|te?mp|cache|\\*") && !p.startsWith("/tmp/"))
  wipesData(c): >-
    c.name in httpClients && wipesByRequest(c)
    || c.name in ["rm", "truncate"] && removesDatabaseFile(c)
    || !(c.name in localPrograms) && (sendsDestroyingStatement(c) || (c.name in containerPrograms ? wipesContainers(c) : wipesByWords(c)))

rules:
  - id: wipe-data
    actions: [Bash]
    verdict: ask
    when: commands.exists(c, wipesData(c) && !isRehearsal(c) && !isRoutine(c))
    message: This seems to wipe what a service holds, such as a database, a volume, a queue, a bucket, a backup or a secret.
