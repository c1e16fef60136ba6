import type { ComponentChildren, ComponentProps, VNode } from "preact";
import { visible } from "./text.js";

/** A label over one input, select or textarea. */
export function Field(props: { label: string; hint?: string; children: ComponentChildren }): VNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="field">
      <span>{props.label}</span>
      {props.children}
      {props.hint && <small>{props.hint}</small>}
    </label>
  );
}

/** Values by their labels, or names that are both. */
type Options = Readonly<Record<string, string>> | readonly string[];

export function optionsOf(options: Options, prefix = ""): VNode[] {
  const pairs = Array.isArray(options) ? options.map((name) => [name, name]) : Object.entries(options);
  return pairs.map(([label, value]) => (
    <option key={value} value={prefix + value}>
      {visible(label)}
    </option>
  ));
}

type SelectProps = ComponentProps<"select"> & {
  /** Without it, give an `aria-label`. */
  readonly label?: string;
  readonly options: Options;
  readonly onValue?: (value: string) => void;
};

/** Its children come after `options`. */
export function Select({ label, options, onValue, children, ...rest }: SelectProps): VNode {
  const select = (
    <select onChange={(event) => onValue?.(event.currentTarget.value)} {...rest}>
      {optionsOf(options)}
      {children}
    </select>
  );
  return label ? <Field label={label}>{select}</Field> : select;
}

export function Input({ onValue, ...rest }: ComponentProps<"input"> & { onValue: (value: string) => void }): VNode {
  return <input onInput={(event) => onValue(event.currentTarget.value)} {...rest} />;
}
