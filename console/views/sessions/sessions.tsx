import type { VNode } from "preact";
import { Page } from "../../ui/index.js";

export function Sessions(): VNode {
  return <Page title="Sessions" />;
}
