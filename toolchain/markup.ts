/** As the text of an XML or HTML element or attribute. What XML cannot hold, or could reorder the text, is spelt out. */
export function escapeMarkup(text: string): string {
  return text
    .replace(
      /[^\P{Cc}\t\n]|[\p{Cs}\p{Bidi_Control}\uFFFE\uFFFF]/gu,
      (found) => `\\u{${found.codePointAt(0)?.toString(16)}}`,
    )
    .replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
