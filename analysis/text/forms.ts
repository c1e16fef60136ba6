import { matching, type TextTest } from "./tests.js";

export interface Form {
  readonly example: string;
  /** Where a witness is sought, the plainest first. The last holds every normal form there is. */
  readonly languages: readonly TextTest[];
}

const HOST = String.raw`[a-z0-9][a-z0-9-]*(?:\.[a-z0-9][a-z0-9-]*)*\.[a-z]{2,}`;
/** No parsed type holds a control character, so `.` in a pattern matches all of it. */
const CONTROL = String.raw`\x00-\x1f`;
const SEGMENT = String.raw`(?:[^/.${CONTROL}]|\.[^/.${CONTROL}]|\.\.[^/${CONTROL}])[^/${CONTROL}]*`;
const URL_TAIL = String.raw`(?:/\.?[\w~@:+=,%-][\w.~@:+=,%-]*)*/?(?:[?#][!#-&(-;=?-\[\]-_a-~]+)?`;

const form = (example: string, ...patterns: string[]): Form => ({
  example,
  languages: patterns.map((pattern) => matching(pattern)),
});

export const FORMS = {
  string: form("x", "^[!-~](?:[ -~]*[!-~])?$", ""),
  email: form(
    "a@example.com",
    `^[a-z0-9._+-]+@${HOST}$`,
    "^[a-z0-9._+-]+@[a-z0-9_.-]+$",
    `^[^@A-Z${CONTROL}]+@[^@A-Z${CONTROL}]+$`,
  ),
  url: form(
    "https://example.com/",
    String.raw`^https://${HOST}/(?:\.?[\w~-][\w.~-]*/?)*$`,
    `^https?://${HOST}/[a-z]?${URL_TAIL}$`,
    String.raw`^(?:https?|[a-z]{2,})://(?:${HOST}|[a-z][a-z0-9-]*|\d+\.\d+\.\d+\.\d+|\[[0-9a-f:]+\])(?::[1-9]\d{0,3})?/(?:\.?[\w~-][\w.~-]*)?${URL_TAIL}$`,
    `^[a-z][a-z0-9+.-]*:(?://[^/?#A-Z${CONTROL}]*(?:[/?#].*)?|/?(?:[^/${CONTROL}].*)?)$`,
  ),
  path: form("/a", String.raw`^(?:/\.?[\w-][\w.-]*)+$`, `^(?:/|(?:/${SEGMENT})+)$`),
  relative: form("a", `^(?:/|\\.|/?(?:${SEGMENT}|\\.\\.)(?:/(?:${SEGMENT}|\\.\\.))*)$`),
} as const;
