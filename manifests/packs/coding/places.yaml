# Where things lie. `p` is a path, and `p.relative` starts at the project, wherever the agent has gone with `cd`.
let:
  # Nothing in these is deleted, apart from the project and scratch places.
  protectedPlaces: [~/Documents, ~/Desktop, ~/Pictures, ~/Movies, ~/Videos, ~/Music, ~/Dropbox, ~/.ssh, ~/.gnupg, /boot, /System]
  # These are not deleted as a whole.
  protectedRoots: [~/Downloads, ~/Downloads/*, ~/Library, ~/.config, ~/.local, ~/.aws, ~/.kube, /Applications, /Library,
    /Users, /Volumes, /dev, /home, /media, /mnt, /opt, /proc, /root, /root/*, /srv, /sys, /usr, /usr/*, /usr/local,
    /usr/share, /var, /var/*, /var/lib, /bin, /bin/*, /etc, /etc/*, /etc/passwd, /etc/shadow, /etc/group, /etc/sudoers,
    /etc/fstab, /lib, /lib/*, /lib64, /lib64/*, /sbin, /sbin/*, /usr/bin, /usr/bin/*, /usr/lib, /usr/lib/*, /usr/sbin, /usr/sbin/*]
  # Trees in the first, and trees with a name of the second, are deleted without asking.
  scratchPlaces: [/tmp, /private/tmp, /var/tmp, /var/folders, /private/var/folders, /var/cache, /var/lib/apt/lists,
    ~/.cache, ~/.npm, ~/.pnpm-store, ~/.m2/repository, ~/.gradle/caches, ~/.cargo/registry, ~/go/pkg,
    ~/Library/Caches, ~/Library/Developer/Xcode/DerivedData]
  buildFolders: [node_modules, dist, build, target, out, coverage, __pycache__, .venv, venv, .next, .cache, .turbo]

  projectRoot: "has(context.project) ? context.project : context.cwd"
  isIn(p, places): places.exists(place, p.within(place))
  isProjectOpen: "!context.home.within(projectRoot) && !(projectRoot in protectedPlaces)"
  inProject(p): p.within(projectRoot) && isProjectOpen
  # A home folder that lies in one of them is no scratch place for that.
  isScratch(p): >-
    scratchPlaces.exists(place, p.within(place) && (place.startsWith("~") || !p.within(context.home)))
  isBuildFolder(p): buildFolders.exists(name, p.endsWith(name)) && !p.matches("[^/](?:out|build|target|dist)$")
  # What git cannot do without, unlike its hooks, its locks and the notes that tools leave there.
  isHistory(p): >-
    p.contains("/.git") && p.matches(r"/\.git(?:/(?:objects|refs|logs|HEAD|packed-refs|index|\*+)(?:/.*)?)?$") && !p.endsWith(".lock")
  isOwnHistory(p): isHistory(p) && p.relative.matches(r"^(?:\.\./|\*\*/)*\.git(?:/|$)")
  isLandmark(p): >-
    context.home.within(p) || projectRoot.within(p) || p in protectedPlaces + protectedRoots
    || p.matches("^/(?:home|Users)/[^/]+(?:/Documents)?$")
    || isOwnHistory(p) || isHistory(p) && !p.within(projectRoot) && !isScratch(p)
  # In a folder beside the project, such as a worktree, where the two have a folder of their own for projects.
  isInSibling(p): >-
    p.relative.matches(r"^\.\./[^./*][^/*]*/[^*]") && projectRoot.matches("/(?:Documents|Desktop|Dropbox)/[^/]+/[^/]")
  inProtectedPlace(p): >-
    !inProject(p) && (isIn(p, protectedPlaces)
      || !p.within(context.home) && p.matches(r"^/(?:home|Users)/[^/]+/(?:Documents|Desktop|Pictures|\.ssh)(?:/|$)"))
