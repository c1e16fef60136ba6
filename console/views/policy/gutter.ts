import { RangeSet, StateEffect, StateField, type Text } from "@codemirror/state";
import { GutterMarker, gutter } from "@codemirror/view";
import { groupBy } from "../../../ir/maps.js";
import type { Answer } from "../../api/client.js";

export type CoveredLine = Answer<"POST /v1/draft/coverage">["lines"][number];

class CoverageMarker extends GutterMarker {
  /** All that stands on one line: an action or a budget, or a rule and then its tests. */
  constructor(readonly items: readonly CoveredLine[]) {
    super();
  }

  override toDOM(): Node {
    const mark = document.createElement("div");
    mark.className = `coverage-mark ${this.items[0]?.state}`;
    mark.title = this.items.map(({ name, detail }) => `${name}: ${detail}`).join("\n");
    return mark;
  }
}

function markersOf(items: readonly CoveredLine[], text: Text): RangeSet<GutterMarker> {
  const lines = [...groupBy(items, ({ line }) => line)].filter(([line]) => line <= text.lines);
  const markers = lines.map(([line, own]) => new CoverageMarker(own).range(text.line(line).from));
  return RangeSet.of(markers, true);
}

export const setCoverage = StateEffect.define<readonly CoveredLine[]>();

/** The marks move with their lines until the next ones come. */
export const coverageGutter = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(markers, { effects, changes, newDoc }) {
    const given = effects.find((effect) => effect.is(setCoverage));
    return given ? markersOf(given.value, newDoc) : markers.map(changes);
  },
  provide: (field) => gutter({ class: "coverage-gutter", markers: (view) => view.state.field(field) }),
});
