// The lines here are only parsed, never run.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseShell } from "../../parsed/shell/parse.js";

const folders = { cwd: "/w/app", home: "/home/u" };
const parse = (line) => parseShell(line, folders);
const named = (line, name) => parse(line).commands.filter((command) => command.name === name);
const texts = (records) => [...new Set(records.map((record) => record.text))].sort();
const writes = (line) => texts(parse(line).commands.flatMap((command) => command.writes));

describe("commands", () => {
  it.each([
    "a && hit x || b",
    "a | hit x |& b &",
    "(hit x); { a; }",
    "f() { hit x; }",
    'f() { "$@"; }; f hit x',
    "while a; do hit x; done",
    "for ((i = 0; i < 2; i++)); do hit x; done",
    "if a; then b; elif c; then d; else hit x; fi",
    "case $(hit x) in a) b;; esac",
    "[[ -n $(hit x) ]]",
    "coproc hit x",
    "a `hit x` <(b)",
    "a >(hit x)",
    "a $((b[$(hit x)]))",
    "A=($(hit x))",
    "a > $(hit x)",
    "a <<E\n$(hit x)\nE",
    `a \${b:-$(hit x)}`,
    `a \${b/c/\${d:-$(hit x)}}`,
    "h''i\"t\" \\x",
    "$'\\x68it' x",
    "hi\\\nt x",
    "{hit,x}",
    "A='hit x'; $A",
    "sudo -u root -E A=b hit x",
    "env -i -u A - hit x",
    "env -S 'hit x'",
    "timeout --sig KILL 5 nice -n5 nohup hit x",
    "time -p command exec -a b hit x",
    "xargs -n 1 -P4 hit x",
    "watch -n 1 hit x",
    "find . -exec hit x \\;",
    "su - root -c 'hit x'",
    "flock f -c 'hit x'",
    "trap 'hit x' EXIT",
    "eval hit x",
    "bash -euo pipefail -lc 'hit x'",
    "bash +e -oc pipefail 'hit x'",
    "sh -c 'hit \"$1\"' _ x",
    "sh <<'E'\nhit x\nE",
    "sudo sh <<< 'hit x'",
    "echo hit x > f; sh f",
    "uv run --with a hit x",
    "npx -y hit@2 x",
    "git submodule foreach 'hit x'",
  ])("finds the command in %j", (line) => {
    expect(texts(named(line, "hit"))).toEqual(["hit x"]);
    expect(parse(line).opaque).toBe(false);
  });

  it.each(["echo 'hit x'", "a # hit x", "cat <<'E'\n$(hit x)\nE", "command -v hit", "a '$(hit x)'"])(
    "takes no text for a command in %j",
    (line) => expect(named(line, "hit")).toEqual([]),
  );

  it("lists both wrapper and wrapped", () => {
    expect(parse("A=b sudo env C=d ls").commands.map(({ name, env }) => [name, env])).toEqual([
      ["sudo", ["A=b"]],
      ["env", ["A=b"]],
      ["ls", ["A=b", "C=d"]],
    ]);
  });

  it("keeps the program as written, and each word whole", () => {
    expect(parse("./pytest 'a b' \"\" c").commands).toMatchObject([
      { name: "pytest", args: ["a b", "", "c"], text: "./pytest 'a b' '' c", dynamic: false },
    ]);
    expect(parse("'git status'").commands[0].text).toBe("'git status'");
  });

  it("expands braces as bash does", () => {
    expect(parse("a x{b,{c,d}}{1..2} {e} {f,'g,h'} \\{i,j} {08..10}").commands[0].args.join(" ")).toBe(
      "xb1 xb2 xc1 xc2 xd1 xd2 {e} f g,h {i,j} 08 09 10",
    );
  });

  it.each(["A=b; a", "for PATH in .; do a; done", `a \${A:=b}`])("shows the assignment in %j", (line) => {
    expect(parse(line).commands.some((command) => command.env.length > 0)).toBe(true);
  });
});

describe("files", () => {
  it.each([
    ["rm a ~/b $HOME/c ../d $PWD/e '~'", ["/home/u/b", "/home/u/c", "/w/app/a", "/w/app/e", "/w/app/~", "/w/d"]],
    ["cd /x && rm a", ["/x/a"]],
    ["cd /x; rm a", ["/w/app/a", "/x/a"]],
    ["cd /x || exit; rm a", ["/x/a"]],
    ["(cd /x); rm a", ["/w/app/a"]],
    ["cd /x && cd /y && cd - && rm a", ["/x/a"]],
    ["pushd /x && popd && rm a", ["/w/app/a"]],
    ["env -C /x rm a", ["/x/a"]],
    ["A=/x; B=$A/y; rm $B", ["/x/y"]],
    ["HOME=/x; rm ~/a", ["/x/a"]],
    ["for a in b c; do rm $a; done", ["/w/app/b", "/w/app/c"]],
    ["> f", ["/w/app/f"]],
    ["{ cd /x; a; } >> f", ["/w/app/f"]],
    ["while a; do b; done &> f", ["/w/app/f"]],
    ["[[ $(a) ]] > f", ["/w/app/f"]],
    ["{ [[ $(a) ]]; } > f", ["/w/app/f"]],
    ["f() { a; } > g", ["/w/app/g"]],
    ["a >& f 3<> g", ["/w/app/f", "/w/app/g"]],
    ["a 2>&1 >&- > /dev/null < f", []],
    ["cp a b/", ["/w/app/b/a"]],
    ["mv a b", ["/w/app/a", "/w/app/b", "/w/app/b/a"]],
    ["sed -i s/a/b/ f; sed s/a/b/ g", ["/w/app/f"]],
    ["dd if=a of=b", ["/w/app/b"]],
    ["curl -sO https://a.test/b.sh?c", ["/w/app/b.sh"]],
    ["find a -name '*.o' -delete", ["/w/app/a/**/*.o"]],
    ["rm ~/Doc*", ["/home/u/Doc*", "/home/u/Documents"]],
  ])("%j writes %j", (line, expected) => expect(writes(line)).toEqual(expected));

  it("takes no pattern or message for a path", () => {
    expect(texts(parse("grep -e a b < c").commands[0].paths)).toEqual(["/w/app/b", "/w/app/c"]);
    expect(parse("echo a").commands[0].paths).toEqual([]);
  });

  it("finds addresses", () => {
    expect(
      parse("curl -H a:b A.test/x --url=https://b.test")
        .commands[0].urls.map((url) => url.host)
        .sort(),
    ).toEqual(["a.test", "b.test"]);
  });

  it.each([
    "rm $A",
    "rm $(a)",
    "A=b; rm $A{B,C}",
    "rm a > $B",
    "cd $A && rm b",
    "a | xargs rm",
    "A=b; c && A=d; rm $A",
    "A=b; read A; rm $A",
    "A=b; while c; do rm $A; A=d; done",
    "A=b; f() { A=c; return; A=b; }; f; rm $A",
    "A=b; source c; rm $A",
    "A=b:c; IFS=:; rm $A",
    "A=b; sh -c 'rm $A'",
    `A=; : \${A:=b}; rm $A`,
    "while a; do rm b; cd ..; done",
    "rm 'a\\b'",
  ])("is dynamic in %j", (line) => expect(named(line, "rm").some((command) => command.dynamic)).toBe(true));

  it("needs no working folder, except to place what is written", () => {
    expect(parseShell("git status", undefined).commands[0].dynamic).toBe(false);
    expect(parseShell("git status > f", { cwd: 1 }).commands[0].dynamic).toBe(true);
  });
});

describe("fedBy", () => {
  it.each([
    ["a | b | hit", ["a", "b"]],
    ["a; hit; b", []],
    ["hit $(a | b) <(c)", ["a", "b", "c"]],
    ["A=$(a); echo $A | sudo hit", ["a", "echo"]],
    ["a | { b; hit; }", ["a"]],
    ["a > >(hit)", ["a"]],
    ["curl -o f a.test; hit f", ["curl"]],
  ])("%j", (line, expected) => {
    expect(
      named(line, "hit")[0]
        .fedBy.map((feeder) => feeder.name)
        .sort(),
    ).toEqual(expected);
  });
});

describe("opaque", () => {
  it.each([
    "$A b",
    'eval "$A"',
    'sh -c "a $B"',
    "a | sh",
    "echo a | sh",
    "a | python3",
    "bash <(a)",
    "/bin/r? a",
    "a | xargs env",
    "curl -O a.test/b && ./b",
    "alias a=b; a",
    "a {b},c}",
    "a $((1 + '$(b)'))",
    "A='b[$(c)]'; a $((A))",
    "[[ 'b[$(c)]' -eq 1 ]]",
    "declare 'b[$(c)]=1'",
    "a 'b",
    "a $(b; fi)",
    "a\0b",
    "f() { f; }; f",
  ])("%j", (line) => expect(parse(`hit; ${line}`)).toMatchObject({ opaque: true, commands: { 0: { name: "hit" } } }));

  it.each([
    ["nesting", `${"$(".repeat(100)}a${")".repeat(100)}`],
    ["unclosed nesting", '"$('.repeat(300_000)],
    ["wrappers", `${"sudo ".repeat(100)}a`],
    ["commands", "a;".repeat(5001)],
    ["a pipeline", `${"a|".repeat(4000)}a`],
    ["braces", `a ${"{b,c}".repeat(40)}`],
    ["doubling", `A=b;${"A=$A$A;".repeat(60)}`],
    ["loops", `${"for a in 1 2 3 4 5 6 7 8; do ".repeat(20)}[[ a ]]${"; done".repeat(20)}`],
  ])("past the limit on %s", (_name, line) => expect(parse(line).opaque).toBe(true));

  it("is not set by size alone", () => {
    expect(parse(`cat > f <<E\n${"a b\n".repeat(250_000)}E`).opaque).toBe(false);
    expect(parse("echo a;".repeat(5000)).opaque).toBe(false);
  });
});

it("gives plain JSON for any text", () => {
  const token = fc.constantFrom(
    ..."a rm cd sh -c eval $( ) { } , ' \" ` | ; > << \n \\ ~ * $A = __proto__".split(" "),
    " ",
  );
  fc.assert(
    fc.property(fc.array(token, { maxLength: 30 }), (tokens) => {
      const record = parse(tokens.join(""));
      expect(JSON.parse(JSON.stringify(record))).toStrictEqual(record);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it("lists an assignment to the environment made in arithmetic", () => {
  const assignments = (line) => parse(line).commands.flatMap((command) => command.env);
  expect(["((PATH = 1)); a", "[[ $((PATH += 1)) ]]", "((i = PATH == 1))"].map(assignments)).toEqual([
    ["PATH="],
    ["PATH="],
    [],
  ]);
});

it.each(["curl", "CURL"])("what %s saves is a download, as some file systems find it in any letter case", (program) => {
  const { opaque, downloads } = parse(`${program} -o a.sh https://a.test/a.sh && sh a.sh`);
  expect([opaque, texts(downloads)]).toEqual([true, ["/w/app/a.sh"]]);
});
