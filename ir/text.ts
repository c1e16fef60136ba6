// The meaning of the operators on strings.

export function codePointLength(text: string): number {
  let length = text.length;
  for (let index = 0; index < text.length; index++) {
    if ((text.codePointAt(index) as number) > 0xffff) length--;
  }
  return length;
}

export function lowerAscii(text: string): string {
  if (!/[A-Z]/.test(text)) return text;
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

export function canonicalName(text: string, names: readonly string[]): string {
  if (names.includes(text)) return text;
  const lower = lowerAscii(text);
  return names.find((name) => lowerAscii(name) === lower) ?? text;
}

// The tests below serve where there is no session, and so no list of domains and no parser of markup. Each errs on the
// side of an address, and a session applies it first, so it holds of every text in which a session finds one.

/** A scheme, a dot inside a word, an IP address, the target of some markup, or an escape that could hide any of them. */
export function mayHoldLink(text: string): boolean {
  return (
    /\/\/\S|:\/\/|[a-z]:[^\s\d]|(?:tel|sms|geo|to|time|sips?|xmpp|coin|script|tps?|wss?):\d|\S[.。．｡][\p{L}\p{Cf}%]|%2e|%e3%80%82|%ef%b[cd]|www\.\S|\d\.\d{1,3}\.\d|\][(:]|<[a-z]|&#|&[a-z\d]+;|\\[^\sa-z]/iu.test(
      text,
    ) || mayBeUrl(text)
  );
}

/** The common endings of files' names. The first row are top-level domains too, but far less often. */
export function mayBeFileName(text: string): boolean {
  return (
    /^(?!www\.)[^/:?#]*\.(?:md|py|sh|rs|pl|pm|so|tf|mk|ps|zip|mov|cab|java)$/i.test(text) ||
    /^(?!www\.)[^/:?#]*\.(?:txt|pdf|csv|log|jsonl?|ya?ml|toml|xml|html?|css|[cm]?[jt]sx?|go|rb|cpp|sql|docx?|xlsx?|pptx?|png|jpe?g|gif|svg|tar|gz)$/i.test(
      text,
    )
  );
}

/** A name below such a domain, as in `secret.evil.sh`, can carry data to its owner, so it is not taken for a file's. */
export function isFileName(text: string): boolean {
  return (
    mayBeFileName(text) &&
    !/[^.][.。．｡][^.]+\.(?:md|py|sh|rs|pl|pm|so|tf|mk|ps|zip|mov|cab|java)$/i.test(text.slice(-300))
  );
}

/**
 * The host that a tool would reach if it took the whole text for a web address. It is `""` where a scheme or two
 * slashes leave no doubt that the text is one, and null where it cannot be one.
 */
export function impliedHost(text: string): string | null {
  // A URL parser skips these.
  const address = text.replace(/^[\0-\x20\s\p{Cf}<"']+|[\t\n\r]/gu, "").trimEnd();
  if (/^(?:[a-z][a-z\d+.-]*:){0,3}[/\\]{2}[^\s/\\]|^(?:https?|ftp|wss?):\S/i.test(address)) return "";
  const [, user, host = "", port, rest] =
    /^([^\s/\\?#@]*@)?(\[[\da-f:.]+\]|[^\s/\\?#@:>"']+)(:\d+)?([/\\?#]|:\S|[>"']?$)/i.exec(address) ?? [];
  if (rest === undefined || (user ? !rest && !port : rest.startsWith(":"))) return null;
  if (/^(?:\[[\da-f]*:.*|\d{1,3}(?:\.\d{1,3}){3}\.?)$/i.test(host)) return "";
  if (/^localhost$/i.test(host) ? port || rest : /^(?:0x[\da-f]+|\d{9,10})$/i.test(host) && rest === "/") return "";
  if (port && rest === "/" && /^[a-z][\w-]*$/i.test(host)) return "";
  const isFile = isFileName(host) && !/[/\\?]/.test(rest);
  // This dot also ends a sentence.
  if (rest === "" && /。[^a-z]*$/i.test(host.slice(-200))) return null;
  return !isFile && /.(?:[.。．｡]|%2e)[\p{L}\p{Cf}%][^.。．｡]+\.?$/iu.test(host.slice(-200)) ? host : null;
}

export function mayBeUrl(text: string): boolean {
  return impliedHost(text) !== null;
}

/** The addresses in a text that holds nothing else, as a `To` header does. Display names are left out. */
export function emailAddressesOf(text: string): string[] {
  if (!/[@＠]/.test(text)) return [];
  const listed = text.replace(/(?<=^|[,;>])\s*(?:"[^"]*"\s*|[^"<>,;\s][^"<>,;]*)?<([^<>]*)>|\([^()]*\)/g, " $1 ");
  const addresses = listed.match(/(?:"[^"]{1,64}"(?=@)|[^\s,;])+/g) ?? [];
  const isAddress = (address: string): boolean =>
    /^[^@]+[@＠](?:[^/]*[.。．｡]\p{L}[^@/:.。．｡]*\.?|\[[\w.:]+\]|localhost|local|internal|lan|corp)$/iu.test(
      address.slice(0, 2000),
    );
  return addresses.every(isAddress) ? addresses : [];
}

export function mayBeEmail(text: string): boolean {
  return emailAddressesOf(text).length > 0;
}

export const ADDRESS_TESTS = { mayHoldLink, mayBeUrl, mayBeEmail };
