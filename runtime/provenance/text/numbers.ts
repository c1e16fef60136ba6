// Amounts, accounts and telephone numbers, which people write in groups and tools take in one piece.

const NUMBER = /^[-+]?(?:0|[1-9]\d{0,14}|[1-9]\d{0,2}(?:,\d{3}){1,4}|[1-9]\d?(?:,\d\d){1,5},\d{3})(?:\.\d{1,15})?$/;

/** Digits that stand alone, with the sign and the currency that they may have. */
const AMOUNT =
  /(?<![\p{LC}\d_.,:/'’@=+-]|\d[ \u00a0\u202f])(-?)(?:([A-Z]{3}|\p{Sc})\s?)?([1-9]\d{0,2}(?:([.'’ \u00a0\u202f])\d{3})(?:\4\d{3}){0,3}|0|[1-9]\d{0,14})(?:([.,])(\d\d?))?(?:\s?([A-Z]{3}|\p{Sc}|[Ee]uros?))?(?![\p{LC}\d_@/十百千万萬億亿만천억]|[.,:'’-][\p{LC}\d])/gu;
const IBAN = /(?<![\w-])[A-Z]{2}\d\d(?:[ \u00a0][A-Z\d]{4}){2,7}(?:[ \u00a0][A-Z\d]{1,3})?(?![\w-])/g;
const TELEPHONE =
  /(?<![\w+./-]|\d[ \u00a0])(?:(?:\+\d{1,4}|\(\+?\d{2,5}\)|0\d{1,4})(?:[ \u00a0.-]?\(\d{1,4}\)[ \u00a0]?\d{1,8}|[ \u00a0.-]\d{1,10}){1,6}|\d{3}([ .-])\d{3,4}\1\d{4})(?![\w@]|[.,:/-]\d)/g;

let currencies: ReadonlySet<string> | undefined;

function isCurrency(unit: string): boolean {
  currencies ??= new Set(Intl.supportedValuesOf("currency"));
  return !/^[A-Z]{3}$/.test(unit) || currencies.has(unit);
}

/** The value of a token that is a number as English writes it, with Indian grouping too. */
export function numberOf(token: string): number | null {
  return NUMBER.test(token) ? Number(token.replaceAll(",", "")) : null;
}

/** Amounts that are written in another way: `1.200,50`, `1 200 €`, `1'200.50`, `200EUR`. */
export function amountsIn(text: string): number[] {
  if (!/\d(?:[.,'’\s]\d|[A-Z])|[A-Z]{3}\d/.test(text) || NUMBER.test(text)) return [];
  return [...text.matchAll(AMOUNT)].flatMap(([whole, sign, before, digits = "", group, point, cents, after]) => {
    const unit = before ?? after;
    const isMoney = unit !== undefined && isCurrency(unit);
    const touchesWord = !isMoney && /[A-Z]\d|\d[A-Z]/.test(whole);
    const groups = group ? digits.split(group).length : 1;
    // `1.200` may be a fraction, `1.200.100.100` an address, and `1 200` or `1,2` two numbers.
    const isClear =
      group === "."
        ? point === "," || (!point && (groups === 3 || (isMoney && /€|eur/i.test(unit))))
        : isMoney || (group !== undefined && group !== " ") || (point === "," && cents?.length === 2);
    return isClear && !touchesWord ? Number(`${sign}${digits.replace(/\D/g, "")}.${cents ?? 0}`) : [];
  });
}

function hasIbanChecksum(iban: string): boolean {
  const digits = (iban.slice(4) + iban.slice(0, 4)).replace(/[A-Z]/g, (letter) => `${Number.parseInt(letter, 36)}`);
  return BigInt(digits) % 97n === 1n;
}

/** An amount or a word in capitals may follow an IBAN, and the checksum tells where it ends. */
function joinIban(written: string): string {
  const groups = written.split(/\s/);
  const lengths = [0, 1, 2].map((dropped) => groups.slice(0, groups.length - dropped).join(""));
  return lengths.find((iban) => iban.length >= 15 && hasIbanChecksum(iban)) ?? groups.join("");
}

/** The IBANs and telephone numbers that are written in groups, each in one piece. */
export function groupedIn(text: string): string[] {
  if (!/[\d)][\s.(-][\d(]|\d\s[A-Z]{4}/.test(text)) return [];
  // `+49 (0)170` is dialled without the zero.
  const telephones = (text.match(TELEPHONE) ?? []).map((written) => written.replace(/(?<=^\+.*)\(0\)|[^\d+]/g, ""));
  return [...(text.match(IBAN) ?? []).map(joinIban), ...telephones.filter(({ length }) => length >= 9 && length <= 16)];
}

/** The same for a value that is one of them and nothing else. */
export function joinedValue(value: string): string | null {
  const [joined] = value.length < 64 ? groupedIn(value) : [];
  return joined === value.replace(/[ \u00a0().-]/g, "") && /^[\w+(].*\w$/.test(value) ? joined : null;
}
