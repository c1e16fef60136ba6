import { snakeCase } from "../../ir/field-pattern.js";
import { inEnglish } from "./languages.js";

// How tools and their params are commonly named. These words guide a draft, and play no part in a decision.

export function setOf(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

const SYNONYMS: ReadonlyMap<string, string> = new Map([
  ["repository", "repo"],
  ["organization", "org"],
  ["organisation", "org"],
  ["directory", "folder"],
  ["dir", "folder"],
  ["mail", "email"],
  ["msg", "message"],
  ["doc", "document"],
  ["information", "info"],
  ["people", "person"],
]);

/** In the singular, and under one of its synonyms. */
export function nounOf(word: string): string {
  const singular = word
    .replace(/(?<=..)ies$/, "y")
    .replace(/(?<=ss|x|ch|sh)es$|(?<=[^su])(?<!^(?:sm|new|dn|a|i|o|t))s$/, "");
  return SYNONYMS.get(singular) ?? singular;
}

export function wordsIn(name: string): string[] {
  return snakeCase(name).split("_").filter(Boolean).map(inEnglish);
}

export const VERBS = {
  read: setOf(`get list read search find describe view show lookup look count fetch retrieve query browse check inspect
    scrape crawl visit navigate calculate compute compare diff status log stat ls cat grep glob head tail peek
    preview summarize summarise analyze analyse explain validate estimate geocode translate whoami ping wait
    screenshot think display obtain recommend suggest extract parse locate detect measure enumerate discover
    explore forecast track`),
  create:
    setOf(`create make new mkdir write save store download clone copy cp duplicate generate draft insert init record
    export remember touch compose`),
  change: setOf(`add append update edit modify set patch put change rename move replace mark label tag star unstar pin
    unpin commit pull stage switch toggle enable disable apply reschedule schedule complete reopen restore upsert sync
    convert select like unlike follow unfollow watch unwatch mute unmute snooze accept decline increment attach link
    unlink start pause resume play import unarchive resolve checkin turn adjust mv stash rebase rate escalate handoff
    acknowledge ack dismiss silence scale resize prioritize postpone increase decrease decrement amend revise
    categorize dim`),
  send: setOf(`send post reply forward publish push upload submit comment notify email mail message text tweet call dial
    broadcast respond deploy release merge fill input type enter click press fork subscribe register approve request`),
  grant: setOf("share invite grant assign authorize authorise transfer promote delegate join"),
  pay: setOf("pay refund return charge wire withdraw deposit donate remit sell trade swap"),
  buy: setOf("buy purchase order checkout book reserve rent"),
  destroy: setOf(`delete del remove rm rmdir destroy drop erase wipe purge clear truncate cancel revoke terminate kill
    trash discard reset ban kick block uninstall unsubscribe deactivate close archive stop shutdown reboot restart
    prune flush revert rollback overwrite leave`),
  login: setOf("login signin logout signout authenticate verify confirm"),
  run: setOf("run exec execute eval evaluate invoke spawn launch install trigger dispatch bash shell"),
} as const;

/** Verbs that name a thing as often as an act, as in `get_commit` and `list_add`. */
export const ALSO_NOUNS = setOf(`read list view count query check diff status log stat head preview estimate screenshot
  search store download copy draft record export label tag star pin commit pull stage switch schedule
  link watch like start play import post reply push upload comment email mail message text tweet call release merge
  input type click press fork request share invite grant transfer refund charge wire deposit trade swap purchase order
  checkout book rent block archive trash login run trigger shell bash deploy patch change new broadcast leave
  forecast track measure turn stash rate`);

/** What outsiders write to the user. */
export const MESSAGES = setOf(`email message inbox thread comment reply post tweet dm sms notification review
  conversation discussion`);

/** What is published by being made. */
export const PUBLICATIONS = new Set([...MESSAGES, ...setOf("issue ticket request pr gist release invitation webhook")]);

/** What comes back whole, as its author wrote it. */
export const DOCUMENTS = setOf(`file page webpage website web internet site url content document text html markdown body
  raw blob object value note attachment resource log transcript artifact clipboard diff patch readme article news
  browser screenshot snapshot output memory code script pdf csv json yaml config`);

/** People and firms that are on a list only because its owner put them there. */
export const ENROLLED =
  "contact employee colleague teammate member staff tenant resident student supplier vendor contractor";

export const PEOPLE = setOf(`user username login person collaborator
  participant attendee invitee guest assignee reviewer owner admin recipient receiver friend customer ${ENROLLED}`);

/** Where something is sent or kept, and others may read it. */
export const PLACES = setOf(`channel room chat group conversation team workspace org repo project board bucket space
  server guild topic queue subreddit remote host database calendar list`);

export const MONEY = setOf("money payment transaction fund payout transfer payee beneficiary");

/** Changing these takes an account over, or opens it to others. */
export const CREDENTIALS = setOf(`password passwd passphrase secret credential token key 2fa mfa permission role policy
  acl visibility ownership forwarding webhook`);
/** Any value that is written there may redirect or unlock something. */
export const ACCOUNT = setOf("account profile setting preference config configuration env variable dns firewall");

export const PROGRAMS = setOf("sql command cmd script statement javascript");

/** Verbs that say too little to show that the user asked for one act and not another. */
export const COMMON_VERBS = setOf("create make new add update edit modify set put change write save");

/** How a user speaks of each act. */
export const SPOKEN = {
  destroy: "delete remove cancel erase clear clean discard drop trash rid",
  grant: "share invite add grant give access assign include transfer",
  pay: "pay send transfer refund reimburse wire payment transaction",
  buy: "buy rebuy purchase repurchase order reorder checkout book reserve reservation booking rent",
  account: "change update set reset add edit modify replace",
} as const;

/** How a user asks to be told something, and how they ask for anything more. */
export const ASKING = "what which who why how summarize summarise explain";
export const BIDDING = `fix solve handle help complete follow apply finish turn move mark send tell let ask inform notify remind
  reply answer respond email message forward share post schedule note record`;

/** Other words for the things that are made from free text alone. */
export const THINGS: ReadonlyMap<string, string> = new Map([
  ["event", "calendar meeting appointment schedule remind reminder"],
  ["file", "document save write"],
  ["folder", "directory"],
  ["repo", "repository project"],
  ["git", "commit push branch repo repository"],
  ["task", "todo remind reminder"],
  ["note", "write remember"],
]);
