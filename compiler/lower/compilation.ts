import type { WorldAction } from "../check/actions.js";
import type { World } from "../check/world.js";
import { environmentOf } from "../condition/environment.js";
import type { ConditionEnvironment } from "../condition/scope.js";
import { ActionBuilder } from "./builder.js";
import { CallerExpressions } from "./caller.js";
import { type CounterPlan, CounterTable } from "./counters.js";
import { Definitions } from "./definitions.js";

/** What all the conditions of one manifest share while it is lowered. */
export interface Compilation extends ConditionEnvironment {
  readonly counterTypes: Map<string, CounterPlan>;
  readonly definitions: Definitions;
  readonly counters: CounterTable;
  readonly caller: CallerExpressions;
  readonly builderOf: (action: WorldAction) => ActionBuilder;
}

export function startCompilation(world: World): Compilation {
  const definitions = new Definitions();
  const builders = new Map(
    [...world.actions.values()].map((action) => [
      action,
      new ActionBuilder(action, world.manifest.sourceOf(action.path)),
    ]),
  );
  return {
    ...environmentOf(world),
    counterTypes: new Map(),
    definitions,
    counters: new CounterTable(),
    caller: new CallerExpressions(world.callers, definitions),
    builderOf: (action) => builders.get(action) as ActionBuilder,
  };
}
