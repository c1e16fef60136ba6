import { statSync } from "node:fs";
import { basename, dirname, join, parse, resolve } from "node:path";
import type { SourceFile } from "../../compiler/diagnostics/diagnostic.js";
import { linkingPartOf } from "../../compiler/dialects/index.js";
import { migrateManifest } from "../../compiler/migrate/index.js";
import { type LinkingFiles, migrateLinking } from "../../compiler/migrate/linking.js";
import { parseYaml } from "../../compiler/read/yaml.js";
import { foldersUpFrom } from "../../integrations/local/project.js";
import { defineCommand, option, type ValuesOf } from "../command.js";
import { writeNew } from "../files.js";
import { checkText, readText } from "../manifest.js";
import { printDiagnostics } from "../print.js";

const OPTIONS = [
  option("-o, --output <file>", "where to write it (default: <stem>_v2.yaml beside the manifest)"),
  option("--force", "overwrite the file if it exists"),
];

const USUAL_NAMES = { policy: "linking-policy.yaml", index: "profiles-index.yaml" };

const read = (name: string): SourceFile => ({ name, text: readText(name) });
const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() === true;

function partOf(file: SourceFile): ReturnType<typeof linkingPartOf> {
  const written = parseYaml(file, () => {});
  return written ? linkingPartOf(written) : undefined;
}

/** Undefined unless one of the files is a linking policy or a profile index. The other is then looked for beside it. */
function linkingFiles(paths: readonly string[]): LinkingFiles | undefined {
  const given = new Map(
    paths
      .filter(isFile)
      .map(read)
      .map((file) => [partOf(file), file]),
  );
  const anchor = given.get("policy") ?? given.get("index");
  if (!anchor) return undefined;
  const part = (kind: keyof typeof USUAL_NAMES): SourceFile =>
    given.get(kind) ?? read(join(dirname(anchor.name), USUAL_NAMES[kind]));
  const [policy, index] = [part("policy"), part("index")];
  const find = (path: string): SourceFile | undefined => {
    const named = paths.flatMap((each) => {
      if (isFile(each)) return basename(each) === basename(path) ? each : [];
      return [join(each, path), join(each, basename(path))];
    });
    // The index gives paths from the root of its repository.
    const nearby = [
      ...foldersUpFrom(dirname(resolve(index.name))).map((folder) => resolve(folder, path)),
      join(dirname(index.name), basename(path)),
    ];
    const found = [...named, ...nearby].find(isFile);
    return found === undefined ? undefined : read(found);
  };
  return { policy, index, find };
}

function migrate(file: string, more: string[], options: ValuesOf<typeof OPTIONS>): void {
  const target = options.output ?? join(dirname(file), `${parse(file).name}_v2.yaml`);
  const linking = linkingFiles([file, ...more]);
  if (linking) {
    const { text, warnings } = migrateLinking(linking, target);
    printDiagnostics([...warnings, ...checkText(text, target).warnings]);
    writeNew(target, text, options.force);
  } else {
    if (more.length > 0) throw new Error("give one manifest, or a linking policy and the files that go with it");
    const text = readText(file);
    printDiagnostics(checkText(text, file).warnings);
    writeNew(target, migrateManifest(text, file, target), options.force);
  }
  console.log(`Wrote ${target}`);
}

export const command = defineCommand("migrate", OPTIONS)
  .description("Rewrite a manifest of an older dialect as v2, with its comments.")
  .argument("<manifest>", "or a linking policy, which is joined with its profiles")
  .argument("[more...]", "the profile index and the profiles' manifests or their folder, unless they lie nearby")
  .action(migrate);
