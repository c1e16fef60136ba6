import type { Value } from "./view.js";

/** A value that is computed at most once a query, when it is first read. */
export class LazyValue<Content = Value> {
  content: Content | undefined = undefined;

  constructor(
    private readonly memory: QueryMemory,
    private readonly compute: () => Content,
  ) {}

  read(): Content {
    const { content } = this;
    return content === undefined ? this.keep(this.compute()) : content;
  }

  keep(content: Content): Content {
    this.memory.hold(this);
    this.content = content;
    return content;
  }
}

/** All that belongs to the present query. None of it outlasts the query. */
export class QueryMemory {
  input: unknown = undefined;
  private readonly filled: LazyValue[] = [];
  private count = 0;

  hold(cell: LazyValue): void {
    this.filled[this.count++] = cell;
  }

  /** A query may start inside another, from a view. The outer one then computes its cells again. */
  query<Result>(input: unknown, derive: () => Result): Result {
    const outer = this.input;
    this.forget();
    this.input = input;
    try {
      return derive();
    } finally {
      this.input = outer;
      this.forget();
    }
  }

  private forget(): void {
    const { filled, count } = this;
    for (let index = 0; index < count; index++) (filled[index] as LazyValue).content = undefined;
    this.count = 0;
  }
}
