import type { Value } from "./view.js";

/** A value that is computed at most once a query, when it is first read. */
export class Cell<Content = Value> {
  content: Content | undefined = undefined;

  constructor(
    private readonly memory: Memory,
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
export class Memory {
  input: unknown = undefined;
  private readonly filled: Cell[] = [];
  private count = 0;

  hold(cell: Cell): void {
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
    for (let index = 0; index < count; index++) (filled[index] as Cell).content = undefined;
    this.count = 0;
  }
}
