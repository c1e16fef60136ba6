import { tagHighlighter, tags } from "@lezer/highlight";

/** The classes are in authoring.css. */
export const SYNTAX = tagHighlighter([
  { tag: [tags.definition(tags.propertyName), tags.keyword], class: "syntax-key" },
  { tag: tags.string, class: "syntax-text" },
  { tag: [tags.number, tags.bool, tags.null, tags.labelName], class: "syntax-number" },
  { tag: [tags.comment, tags.punctuation, tags.meta], class: "syntax-aside" },
]);
