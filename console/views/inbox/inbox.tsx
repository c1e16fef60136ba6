import type { VNode } from "preact";
import { Page } from "../../ui/index.js";

export function Inbox(): VNode {
  return <Page title="Inbox" />;
}
