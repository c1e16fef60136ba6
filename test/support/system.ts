import { spawnSync } from "node:child_process";

const works = (program, ...words) => spawnSync(program, words).status === 0;

/** Under CI its absence is a failure. */
export const canTrace = () => Boolean(process.env.CI) || works("strace", "-o", "/dev/null", "true");

/** A container may forbid the private mounts that give a test a small disk of its own. */
export const canMount = () => works("unshare", "-rm", "mount", "-t", "tmpfs", "none", "/tmp");
