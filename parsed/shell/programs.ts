import { byName } from "./options.js";

/** How a well-known program uses its arguments. Of any other, every operand is taken for a path that it reads. */
export interface KnownProgram {
  /** Options whose value is no file, a file read, and a file written. */
  readonly texts?: string;
  readonly reads?: string;
  readonly outputs?: string;
  /** `copied` and `moved` go to the last operand. A `text` is no file. */
  readonly operands?: "written" | "copied" | "moved" | "archived" | "text" | "urls";
  /** `operands` holds only with one of these options. */
  readonly when?: string;
  /** Its first operand is a pattern, a script or a mode, unless one of these options gives that. */
  readonly leadUnless?: string;
}

const TARGET = "-t --target-directory";
const DATA = "-d --data --data-binary --data-raw --data-ascii --data-urlencode --json -F --form -H --header";

export const programNamed = byName<KnownProgram>({
  "echo printf export declare local readonly typeset unset alias which type sleep kill tr seq printenv": {
    operands: "text",
  },
  "rm grm rmdir unlink srm rimraf del-cli trash trash-put wipe tee sponge mkfifo": { operands: "written" },
  shred: { texts: "-n -s --iterations --size", operands: "written" },
  truncate: { texts: "-s --size", reads: "-r --reference", operands: "written" },
  touch: { texts: "-d -t --date", reads: "-r --reference", operands: "written" },
  mkdir: { texts: "-m --mode", operands: "written" },
  "chmod chown chgrp": { operands: "written", leadUnless: "--reference -w -x -r" },
  "cp ln": { texts: "-S --suffix", reads: TARGET, operands: "copied" },
  install: { texts: "-m -o -g --mode --owner --group", reads: TARGET, operands: "copied" },
  mv: { texts: "-S --suffix", reads: TARGET, operands: "moved" },
  rsync: {
    texts: "-e --rsh --exclude --include --filter -f",
    reads: "--exclude-from --files-from",
    operands: "copied",
  },
  ssh: { texts: "-p -o -l -J -L -R -D", reads: "-i -F" },
  scp: { texts: "-P -o -i -F -J -l -c", operands: "copied" },
  "sed gsed": {
    texts: "-e --expression",
    reads: "-f --file",
    operands: "written",
    when: "-i --in-place",
    leadUnless: "-e -f --expression --file",
  },
  "perl ruby": { texts: "-e -E -M -I", operands: "written", when: "-i" },
  "grep egrep fgrep rg ag ack": {
    texts: "-e -A -B -C -m -g --regexp --glob --include --exclude --exclude-dir --type",
    reads: "-f --file",
    leadUnless: "-e -f --regexp --file --files",
  },
  "awk gawk mawk": { texts: "-F -v", reads: "-f", leadUnless: "-f" },
  jq: { reads: "-f --from-file", leadUnless: "-f --from-file" },
  yq: { operands: "written", when: "-i --inplace" },
  sort: { texts: "-k -t", outputs: "-o --output" },
  "gzip gunzip bzip2 bunzip2 xz unxz": { operands: "written" },
  patch: { texts: "-p", reads: "-i --input", outputs: "-o --output", operands: "written" },
  unzip: { outputs: "-d" },
  zip: { texts: "-x", operands: "archived" },
  tar: { texts: "--exclude", reads: "-f --file -C --directory -T" },
  git: { texts: "-m --message -c --grep --author --format --pretty -S -G", outputs: "--output" },
  "gh glab": {
    texts:
      "-R --repo -b --body -t --title -m --message -q --jq --json -X --method -H --header -f --raw-field -S --search -l --label -B --base --head --hostname",
    reads: "-F --field --body-file --input",
  },
  "docker podman nerdctl docker-compose podman-compose": {
    texts: "--context -H --host --name --project-name --profile --format --filter",
    reads: "--file --env-file",
  },
  "kubectl oc helm": { texts: "-n --namespace --context -l --selector", reads: "--kubeconfig" },
  curl: {
    texts:
      "-X --request -u --user -A --user-agent -e --referer -m --max-time --connect-timeout --retry --retry-delay " +
      "-w --write-out -x --proxy --proto -r --range -C --resolve --url --limit-rate --max-redirs -b --cookie",
    reads: `${DATA} -T --upload-file -K --config --cacert -E --cert --key --output-dir --unix-socket`,
    outputs: "-o --output -D --dump-header -c --cookie-jar",
    operands: "urls",
  },
  wget: {
    texts: "-t -T -U -e -l -A -R --header --post-data --body-data --method --tries --timeout --user --password",
    reads: "-i -P --input-file --directory-prefix --post-file --body-file",
    outputs: "-O --output-document -o -a --output-file",
    operands: "urls",
  },
  "aria2c axel http https xh": { outputs: "-o --out --output" },
});

const valuedOptions = new WeakMap<KnownProgram, string>();

export function valuedOptionsOf(name: string): string {
  const program = programNamed(name);
  if (!program) return "";
  const valued = valuedOptions.get(program) ?? [program.texts, program.reads, program.outputs].join(" ");
  valuedOptions.set(program, valued);
  return valued;
}
