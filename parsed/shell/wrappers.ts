import { byName } from "./options.js";

/** A program that runs the command in its operands. */
interface Wrapper {
  /** The subcommands with which it does. */
  readonly after?: string;
  /** Options that take a value, besides `folder` and `code`. */
  readonly valued?: string;
  /** Options that name the folder to run in, and that give a line of shell to run. */
  readonly folder?: string;
  readonly code?: string;
  /** Options with which it runs nothing. */
  readonly idle?: string;
  /** Options with which, given no command, it starts a shell. */
  readonly shell?: string;
  /** How many operands come before the command. */
  readonly skips?: number;
  /** It joins its operands and hands them to a shell. */
  readonly joins?: boolean;
  /** Its command may be written `name@version`. */
  readonly versioned?: boolean;
}

const PACKAGE_RUNNER = { versioned: true, valued: "-p --package -w --workspace --filter", code: "-c --call" };

export const wrapperNamed = byName<Wrapper>({
  sudo: {
    valued: "-u -g -h -p -C -R -r -t -T -U --user --group --host --prompt --close-from --chroot --role --type",
    folder: "-D --chdir",
    idle: "-l -v -K -V",
    shell: "-i -s --login --shell",
  },
  "doas pkexec run0": { valued: "-u -C --user", shell: "-s" },
  env: { valued: "-u -P -a --unset --argv0", folder: "-C --chdir", code: "-S --split-string" },
  "nohup builtin busybox toybox setsid unbuffer chronic nocache eatmydata fakeroot torsocks cross-env rtk": {},
  "proxychains proxychains4": { valued: "-f" },
  dotenv: { valued: "-e -v -c -f" },
  command: { idle: "-v -V" },
  exec: { valued: "-a" },
  time: { valued: "-f -o --format --output" },
  "timeout gtimeout": { valued: "-s -k --signal --kill-after", skips: 1 },
  nice: { valued: "-n --adjustment" },
  ionice: { valued: "-c -n --class --classdata", idle: "-p" },
  stdbuf: { valued: "-i -o -e --input --output --error" },
  caffeinate: { valued: "-t -w" },
  "taskset chrt": { skips: 1, idle: "-p" },
  "chroot gosu su-exec": { valued: "--userspec --groups", skips: 1 },
  flock: { valued: "-w -E --timeout", code: "-c --command", skips: 1 },
  "strace ltrace": { valued: "-e -o -p -s -u -E -P" },
  "unshare nsenter systemd-run firejail valgrind xvfb-run": { valued: "-t --target" },
  sshpass: { valued: "-p -f -d" },
  screen: { valued: "-S -c -t -p", idle: "-r -x -X -l" },
  tmux: { after: "new new-session new-window neww split-window", valued: "-s -n -t -L -S", folder: "-c", joins: true },
  "at batch": { valued: "-f -q -t", idle: "-l -c -r", skips: Number.POSITIVE_INFINITY },
  watch: { valued: "-n --interval", joins: true },
  parallel: { valued: "-j -n -N -P -S --jobs --results --joblog --sshlogin", joins: true },
  "su runuser": { valued: "-s -g -G -u --shell --group --user", code: "-c --command", skips: 1 },
  "script sg": { code: "-c --command", skips: 1 },
  "nix-shell": { valued: "-p", code: "--run --command", skips: Number.POSITIVE_INFINITY },
  xargs: { valued: "-I -J -n -P -L -s -d -E -a --max-args --max-procs --max-chars --delimiter --arg-file" },
  "npx bunx pnpx": PACKAGE_RUNNER,
  "npm pnpm yarn bun": { ...PACKAGE_RUNNER, after: "exec dlx x" },
  uvx: { valued: "--from --with -p --python" },
  "uv poetry pipenv pdm hatch pipx rye conda mamba micromamba": {
    after: "run",
    valued: "-n -p --name --python --with --extra --group --project --package --env-file --spec",
    folder: "--directory --cwd",
  },
  "bundle rbenv pyenv asdf mise": { after: "exec" },
  direnv: { after: "exec", skips: 1 },
});
