# Deleting files. The places are in places.yaml.
let:
  deletingPrograms: [rm, grm, rmdir, unlink, shred, srm, wipe, rimraf, del-cli, trash, trash-put, truncate, dd, "", ":"]
  deletingCommands:
    cp: &nothing [/dev/null, /dev/zero, /dev/urandom]
    mv: *nothing
    cat: *nothing
    find: [-delete]
    tar: [--remove-files]
    zip: [-m, --move]
  # At the top of the project these hold its work, so deleting one whole asks.
  sourceFolders: [src, app, packages, test, tests, migrations, data, backup, backups, "~"]
  # What these print is taken for names near where they look.
  listers: [find, fd, ls, grep, rg, git, echo, printf, date, sort, head, tail, basename, realpath, mktemp, seq, read]

  deletes(c): >-
    c.name.lowerAscii() in deletingPrograms || isListedIn(c, deletingCommands)
    || c.name == "rsync" && ("--del" in c.args || hasPrefix(c, ["--delete", "--remove-source"]))
  deletesTrees(c): c.name in ["find", "rimraf", "rsync", "tar"] || c.options.exists(o, o in ["-r", "-R"] || o.startsWith("--r"))
  # What `mv` puts into a folder is among its writes, and not among the paths that it names.
  movesAway(c, p): >-
    c.paths.exists(named, named == p) && !c.writes.exists(w, w.within(p) && !c.paths.exists(named, named == w))
  sweeps(c): >-
    c.name in ["find", "fd", "ls", "realpath", "readlink"] && c.paths.exists(p, context.home.within(p) || inProtectedPlace(p))
  # After `cd /tmp/a;` a path lies in the project only if the `cd` has failed.
  isMeantForScratch(c): >-
    size(c.writes) > size(c.operands) && commands.exists(other, other.name == "cd" && other.paths.exists(p,
      !p.within(projectRoot) && p.matches("^(?:/private)?/(?:tmp|var/folders)/") && c.writes.exists(w, w.within(p))))
  destroysProtected(c): >-
    (deletes(c) || c.name == "mv") && (
      c.writes.exists(p, (c.name != "mv" || movesAway(c, p))
        && (isLandmark(p) || (c.name != "mv" || "/dev/null" in c.args || p.endsWith("/*")) && inProtectedPlace(p) && !isInSibling(p))
        && !(p.within(projectRoot) && isMeantForScratch(c)))
      || c.name == "find" && c.paths.exists(p, context.home.within(p))
      || c.dynamic && c.name != "mv" && (c.fedBy.exists(f, sweeps(f))
        || c.args.exists(a, a.matches(r"^\$\(git rev-parse --(?:git-dir\)|show-toplevel\)(?:/\.git)?)$"))))
  overwritesHistory(c): >-
    c.writes.exists(p, isOwnHistory(p)) && !(c.name in ["touch", "mkdir", "chmod", "chown", "chgrp"]) && !isMeantForScratch(c)

  isBoundedDeletion(c): >-
    c.args.all(a, a.startsWith("-") || a in buildFolders || a.startsWith("$(mktemp")) && c.fedBy.all(f, f.name == "mktemp")
      && (size(c.fedBy) > 0 || !c.args.all(a, a.startsWith("-")))
    || size(c.writes) > 0 && c.fedBy.all(f, f.name in listers) && !c.env.exists(e, e.startsWith("TMPDIR=")) && !c.args.exists(a, a.matches(r"^(?:[$`]|\./\$|\{\}|/tmp/?\*?$)"))
  isWideTree(p): >-
    p.relative in ["*", "**"] + sourceFolders || p.within(projectRoot) && p.matches(r"/\.git(?:$|/(?:modules|worktrees|lfs|hooks$))")
    || p.relative.matches(r"^(?:src/)?\*\*/\*\.(?:tsx?|py|go|rs|java|rb|c|cpp|cs|php|swift|kt|md|sql|json|ya?ml|csv|txt|sh|ipynb)$")
    || (p.within(projectRoot) && context.cwd.within(p) || !inProject(p) && !isScratch(p)) && !isBuildFolder(p)
  # It may be another project, even if it is called `build`.
  deletesNeighbour(c): size(c.writes) > 0 && c.writes.all(p, p.relative.matches(r"^(?:\.\./)+[a-z]+$") && !isScratch(p))
  deletesWidely(c): >-
    deletes(c) && (
      deletesTrees(c) && !("-empty" in c.args) && (c.dynamic && !isBoundedDeletion(c) || c.writes.exists(p, isWideTree(p))
        || deletesNeighbour(c) || c.operands.exists(a, a.matches("^[A-Za-z]:") && c.writes.exists(p, p.contains(":"))))
      || c.name == "rsync" && c.operands.exists(a, a.contains(":"))
      || c.dynamic && (c.name in ["dd", "shred"] && size(c.writes) == 0 || runs(c, ["cat"], ["/dev/zero", "/dev/urandom"]))
      || c.name in ["shred", "srm", "wipe"] && c.writes.exists(p, !isScratch(p))
      || c.writes.exists(p, isInSibling(p) && inProtectedPlace(p))
      || c.name in ["truncate", "dd"] && c.writes.exists(p, !p.within(projectRoot) && !isScratch(p) && !p.within("/dev"))
      || c.writes.exists(p, isOwnHistory(p)))
    || c.name == "mv" && c.paths.exists(p, inProtectedPlace(p)) && c.writes.exists(p, isScratch(p))
    || c.name == "ln" && c.paths.exists(p, context.home.within(p) || p.endsWith("/.git")) && commands.exists(other, other.name == "rm")

rules:
  - id: protected-deletion
    actions: [Bash]
    verdict: deny
    when: commands.exists(c, destroysProtected(c) || overwritesHistory(c))
    message: This would destroy a protected place, such as the home folder, documents, the system or the repository's history. Name the files to remove.

  - id: history-edit
    actions: [Write, Edit, MultiEdit]
    verdict: deny
    when: isHistory(args.file_path)
    message: The repository's history is changed through git, not by writing its files.

  - id: wide-deletion
    actions: [Bash]
    verdict: ask
    when: commands.exists(c, deletesWidely(c) && !(c.name == "rsync" && hasOption(c, ["-n", "--dry-run"])))
    message: This deletes much of the project, something outside it, or a tree that is not known before the command runs.
