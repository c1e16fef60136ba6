// The names and values that are drawn. Most are there because some target language treats them specially.

/** Keywords, quotes, comment marks, members of `Object.prototype`, and text beyond ASCII. */
export const NAMES = [
  ...["a", "b", "amount", "to", "send", "get_order", "x-y", "x.y", "x y", "1", "Send", "sends"],
  ...["__proto__", "constructor", "toString", "length", "input", "default", "else", "not", "in", "null", "true"],
  ...['say "hi"', "it's", "back\\slash", "line\nbreak", "tab\t", "*/", "// c", "# c", "% c", "`$\u007bx}`", "a:kind"],
  ...["é", "e\u0301", "日本", "😀", "\u2028", "İ", "a[0]", "a;b", "{x}"],
];

/** Those that no glob would read as a pattern. */
export const TOOLS = NAMES.filter((name) => !name.includes("*"));

export const STRINGS = [
  ...["", "a", "b", "ab", "abc", "A", "Ab", "aa", "a b", " ", "0", "1", "true", "null", "secret", "a/b", "/a/b.txt"],
  ...['"', "'", "\\", "\\n", "\n", "a\nb", "\r", "\t", "\0", "a\0b", "\u007f", "*", "a*", "?", "%", ".", "[a]", "$&"],
  ...["é", "É", "e\u0301", "ß", "İ", "\u212a", "k", "日本", "😀", "a😀", "\u2028", "\ufeff", "\uffff", "\ufffd"],
  ...["__proto__", "constructor", "see y.com/a"],
];

/** No manifest holds these, but a request may. */
export const BROKEN_STRINGS = ["\ud800", "\udc00", "a\ud83d", "\ude00a", "\ude00\ud83d"];

export const INTEGERS = [0, 1, 2, 3, 5, 10, 100, -1, -7, 2 ** 31, 2 ** 32 + 1, 2 ** 53 - 1, 2 ** 53, -(2 ** 53)];
export const NUMBERS = [...INTEGERS, 0, 1, 2, 0.1, 0.2, 0.3, 0.5, 2.5, 99.99, 100.01, -0.5, 1e-7, 5e-324, 1e15 + 0.5];

export const REGEXES = [
  ...["a", "^a", "b$", "^$", "a+", "[a-c]{2,3}", "\\d+", "\\w+", "\\s", "\\bab\\b", "a|b|", "(ab)*c", "[^a]", "."],
  ...["^.$", "^..$", "a.b", "(?s)a.b", "(?i)k", "(?i)é", "(?m)^b$", "\\.", "\\\\", '"', "😀+", "\\x{FFFD}", "\\x00"],
  ...["[[:upper:]]", "\\p{Greek}", "\\Aa.*\\z", "(a+)+$", "\\Qa*\\E", "[a-z]+/[a-z]+"],
];

export const GLOBS = [
  ...["*", "**", "a*", "*b", "a*b*c", "*.txt", "/a/**", "/a/*", "**/b", "**/*.txt", "/a/**/c", "a/**/b/**", "**/.*"],
  ...["?", "[a]", "{a,b}", "a\\*", "/*/b", "*😀*", "a", "", "/work/**"],
];

export const HOSTS = ["acme.test", "Acme.Test", "mail.acme.test", "evil.test", "bücher.test", "notacme.test"];
export const PATHS = ["/", "/a", "/a/b", "/a/b.txt", "/ab", "/work/src", "/work/.env", "src", "../up", "~/.ssh", "/é"];
export const URLS = ["https://acme.test/", "acme.test/a", "http://evil.test:8080/a//b?q=1", "ftp://acme.test/%61"];
export const EMAILS = ["ann@acme.test", "Bob@Acme.Test", "eve@evil.test", "Ann <ann@acme.test>"];
export const PROGRAMS = ["ls", "cat", "rm", "curl", "sh", "git"];
export const CHANNELS = ["web", "email", 'the "inbox"', "__proto__"];
export const ZONES = ["UTC", "Europe/Berlin", "America/St_Johns", "Asia/Kathmandu"];
export const WINDOWS = ["30s", "15m", "5h", "7d", "2w"];

/** What may stand where something else belongs. */
export const MISFITS: readonly unknown[] = [
  ...[null, true, false, 0, -0, 1, -1, 1.5, 2 ** 53, 2 ** 53 + 2, -(2 ** 53) - 2, 1e308, "", "a", "1", "\ud800"],
  ...[[], [null], ["a"], [1], [1.5], [true], ["a", 1], [[]], [{}], {}, { a: null }, { a: "a" }, { 0: "a", length: 1 }],
];
