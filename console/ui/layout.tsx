import type { ComponentChildren, VNode } from "preact";
import { Text } from "./text.js";

interface PageProps {
  readonly title: ComponentChildren;
  readonly description?: ComponentChildren;
  readonly actions?: ComponentChildren;
  /** The body has no padding and the window's height, for panes that scroll by themselves. */
  readonly fill?: boolean;
  readonly children?: ComponentChildren;
}

export function Page({ title, description, actions, fill, children }: PageProps): VNode {
  return (
    <div class={fill ? "page fill" : "page"}>
      <header class="page-header">
        <h1>{title}</h1>
        {description && <p>{description}</p>}
        <div class="row end">{actions}</div>
      </header>
      <div class="page-body">{children}</div>
    </div>
  );
}

interface CardProps {
  readonly title?: ComponentChildren;
  readonly actions?: ComponentChildren;
  /** No padding, as for a table. */
  readonly flush?: boolean;
  readonly children?: ComponentChildren;
}

export function Card({ title, actions, flush, children }: CardProps): VNode {
  return (
    <section class="card">
      {title && (
        <header>
          <h2>{title}</h2>
          {actions && <div class="row end">{actions}</div>}
        </header>
      )}
      <div class={flush ? undefined : "card-body stack tight"}>{children}</div>
    </section>
  );
}

/** A `minor` one stands under another heading. */
export function Section(props: { title: string; minor?: boolean; children: ComponentChildren }): VNode {
  return (
    <section class="stack tight">
      {props.minor ? <h3 class="label">{props.title}</h3> : <h2>{props.title}</h2>}
      {props.children}
    </section>
  );
}

/** Names and values. One with no value is left out, and a string is shown as `Text`. */
export function Facts({ facts }: { readonly facts: Readonly<Record<string, ComponentChildren>> }): VNode {
  const given = Object.entries(facts).filter(([, value]) => value || value === 0);
  return (
    <dl class="facts">
      {given.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{typeof value === "string" ? <Text>{value}</Text> : value}</dd>
        </div>
      ))}
    </dl>
  );
}

export interface Column<Row> {
  readonly title: string;
  readonly cell: (row: Row) => ComponentChildren;
  /** Aligned to the right. */
  readonly numeric?: boolean;
  /** It takes the room that the others leave, and may be cut off. */
  readonly wide?: boolean;
}

interface TableProps<Row> extends Omit<CardProps, "flush"> {
  readonly label: string;
  readonly columns: readonly Column<Row>[];
  readonly rows: readonly Row[];
  readonly rowKey?: (row: Row) => string;
}

/** A card, whose children come below the rows. A link of the class `row-link` makes its whole row clickable. */
export function Table<Row>({ label, columns, rows, rowKey, children, ...card }: TableProps<Row>): VNode {
  const classOf = ({ numeric, wide }: Column<Row>): string | undefined =>
    numeric ? "numeric" : wide ? "wide" : undefined;
  const table = (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be within the keyboard's reach
    <section class="table" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} scope="col" class={classOf(column)}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={rowKey?.(row) ?? index}>
              {columns.map((column) => (
                <td key={column.title} class={classOf(column)}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
  return (
    <Card flush {...card}>
      {rows.length > 0 && table}
      {children}
    </Card>
  );
}
