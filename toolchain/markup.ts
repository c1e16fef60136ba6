import { spellOut } from "../ir/print.js";

/** As the text of an XML or HTML element or attribute. What XML cannot hold, or could reorder the text, is spelt out. */
export function escapeMarkup(text: string): string {
  return text
    .replace(/[^\P{Cc}\t\n]|[\p{Cs}\p{Bidi_Control}\uFFFE\uFFFF]/gu, spellOut)
    .replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
