import { CloudOff } from "lucide-preact";
import type { ComponentType, VNode } from "preact";
import { lazy } from "preact-iso";
import { useStream } from "../api/hooks.js";
import { listen } from "../api/stream.js";
import { Button } from "./controls.js";
import { Empty } from "./states.js";

/** Without it, a view that never loads would reload the page for ever. */
let wasLost = false;
listen("lost", () => {
  wasLost = true;
});

/** A browser does not ask twice for a module that it failed to get, so only a reload helps. */
function NotLoaded(): VNode {
  useStream("ready", () => wasLost && location.reload());
  return (
    <Empty icon={CloudOff} title="This view could not be loaded">
      <div class="stack tight">
        <p>The server is away, or has been upgraded.</p>
        <Button onClick={() => location.reload()}>Reload</Button>
      </div>
    </Empty>
  );
}

/** A component whose code is fetched when it is first shown. */
export function onDemand<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
): ComponentType<Props> & { preload(): Promise<unknown> } {
  return lazy<ComponentType<Props>>(() => load().catch(() => NotLoaded));
}
