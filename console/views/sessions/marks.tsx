import { ShieldAlert } from "lucide-preact";
import type { VNode } from "preact";
import { Badge, Text } from "../../ui/index.js";

export function StateBadge({ state }: { readonly state: string }): VNode {
  const tone = state === "stopped" ? "bad" : state === "running" ? "good" : "neutral";
  return <Badge tone={tone}>{state === "running" ? "open" : state}</Badge>;
}

export function TaintBadge({ channels }: { readonly channels: readonly string[] }): VNode | null {
  if (channels.length === 0) return null;
  const more = channels.length > 2 ? ` +${channels.length - 2}` : "";
  return (
    <Badge tone="warn" icon={ShieldAlert}>
      <span class="for-readers">tainted by</span>
      <Text line>{channels.slice(0, 2).join(", ") + more}</Text>
    </Badge>
  );
}
