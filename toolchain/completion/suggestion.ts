export interface CompletionItem {
  readonly label: string;
  readonly kind: "key" | "value" | "variable" | "field" | "function";
  /** A type or a usage. */
  readonly detail?: string;
  readonly description?: string;
}
