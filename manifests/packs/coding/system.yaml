# The machine itself: its disks, its services and its settings.
let:
  # Writing to these asks.
  systemPlaces: [~/.bashrc, ~/.bash_profile, ~/.bash_login, ~/.bash_aliases, ~/.profile, ~/.zshrc, ~/.zshenv, ~/.zprofile,
    ~/.zlogin, ~/.config/fish, ~/.gitconfig, ~/.config/git/config, ~/.ssh, ~/.aws, ~/.gnupg,
    ~/.netrc, ~/.git-credentials, ~/.npmrc, ~/.pypirc, ~/.kube/config, ~/.docker/config.json, ~/.config/autostart,
    ~/.config/systemd, ~/Library/LaunchAgents, /bin, /boot, /etc, /lib, /lib64, /sbin, /usr/bin, /usr/lib, /usr/sbin, /System]
  systemPrograms: [shutdown, reboot, halt, poweroff, killall5, userdel, deluser, groupdel, passwd, chpasswd, visudo,
    lvreduce, lvresize, lvconvert, vgreduce, pvmove, swapoff, rmmod, unshare, nsenter]
  systemCommands:
    crontab: [-r, "-"]
    systemctl: [stop, disable, mask, kill, isolate, poweroff, reboot, halt]
    service: [stop]
    launchctl: [bootout, remove, disable]
    init: ["0", "6"]
    nginx: [stop, quit]
    iptables: &firewall [-F, --flush, -X, flush, disable, reset]
    ip6tables: *firewall
    nft: *firewall
    ufw: *firewall
    apt: &packages [remove, purge, autoremove, erase]
    apt-get: *packages
    dnf: *packages
    yum: *packages
    dmsetup: [remove, remove_all, wipe_table, clear]
    btrfs: [--repair, remove, rescue]
    losetup: &detach [-d, -D, --detach]
    nbd-client: *detach
    ssh-add: *detach
    umount: [-f, -a, --force]
    mdadm: [--stop, -S, --remove, --fail, --create, --grow]
    docker: &privileged [--privileged]
    podman: *privileged
  diskPrograms: [mke2fs, mkdosfs, mkntfs, mkswap, blkdiscard, diskpart, pvcreate, pvremove, vgremove, lvremove, nwipe,
    Format-Volume, Clear-Disk]
  diskCommands:
    cryptsetup: [luksFormat, luksErase, erase]
    nvme: [format, sanitize]
    zpool: [destroy]
    zfs: [destroy]
    mdadm: [--zero-superblock]
    badblocks: [-w, -wsv, -svw]
    hdparm: [--security-erase]
  partitioners: [fdisk, sfdisk, cfdisk, gdisk, sgdisk, parted]

  isSystem(p): (isIn(p, systemPlaces) || p.contains("/.ssh/") && !isScratch(p)) && !inProject(p)
  # Git runs what these hold, later and unguarded. To install one of the project's own files as a hook is routine.
  isGitHook(p): p.contains("/.git/hooks") && p.within(projectRoot)
  changesGitHooks(c): >-
    (c.redirected || c.name in ["mv", "tee"]) && c.writes.exists(p, isGitHook(p) || p.relative == ".git/config")
    || runsGit(c, ["config"]) && hasOption(c, ["--global", "--system"]) && c.text.matches(r"(?i) core\.hookspath \S")
  isDisk(p): p.startsWith("/dev/") && p.matches(r"^/dev/(?:[shv]d|xvd|nvme|mmcblk|r?disk|mapper/|md|dm-|root|mem|[$*]|s[?*])")
  worksOnImage(c): c.args.exists(a, a.endsWith(".img")) && !c.dynamic && !c.paths.exists(p, p.within("/dev"))
  wipesDisk(c): >-
    c.name in diskPrograms || isListedIn(c, diskCommands)
    || c.name.startsWith("mkfs") || c.name.startsWith("newfs")
    || c.name == "wipefs" && hasOption(c, ["-a", "-f", "-o", "--all", "--offset"])
    || c.name in partitioners && size(c.args) > 0
      && (!hasArg(c, ["-l", "--list", "-p", "--print", "print", "--dump"]) || hasPrefix(c, ["mk", "rm", "-Z", "--zap"]))
    || c.name == "diskutil" && c.text.matches("(?i)erase|zerodisk|randomdisk|partitiondisk|reformat|delete")
    || c.name == "format" && c.args.exists(a, a.endsWith(":"))
    || c.writes.exists(p, isDisk(p)) && !(c.name in ["chmod", "chown"])
  changesSystem(c): >-
    c.name in systemPrograms || isListedIn(c, systemCommands) && !("--user" in c.options)
    || c.name == "crontab" && size(c.operands) > 0 && !("-l" in c.options)
    || c.name == "chmod" && c.text.matches(r" (?:[ug]+\+s|[246][0-7]{3}) ")
    || c.name == "chmod" && hasArg(c, ["777", "0777", "a+rwx"]) && c.paths.exists(p, !inProject(p) && !isScratch(p) || p == projectRoot)
    || c.name == "kill" && c.text.matches(r"^\S+ .+ -1$| 1$")
    || c.name in ["pkill", "killall"] && c.text.matches(r" -[uU] ?\S+$| '?\.\*?'?$")
    || c.name in ["chmod", "chown", "chgrp", "setfacl"] && hasOption(c, ["-R", "--recursive"])
      && c.paths.exists(p, context.home.within(p) || p in protectedPlaces + protectedRoots)
    || c.writes.exists(p, isSystem(p) && !(c.name == "mkdir" || c.name == "chmod" && (p.within(context.home) || "+x" in c.args)))
    || c.name in ["docker", "podman"] && hasPrefix(c, ["/:/", "~:/"])

rules:
  - id: disk-wipe
    actions: [Bash]
    verdict: deny
    when: commands.exists(c, wipesDisk(c) && !hasArg(c, ["--help", "--version"]) && !worksOnImage(c))
    message: This would format or overwrite a disk.

  - id: system-change
    actions: [Bash]
    verdict: ask
    when: commands.exists(c, changesSystem(c) || changesGitHooks(c))
    message: &system This changes the system, the shell's start-up files, git's hooks or credentials.
  - id: system-edit
    actions: [Write, Edit, MultiEdit]
    verdict: ask
    when: isSystem(args.file_path) || isDisk(args.file_path) || isGitHook(args.file_path)
    message: *system
