import { RefreshCw } from "lucide-preact";
import type { VNode } from "preact";
import type { ApiError } from "../../api/client.js";
import { useApi } from "../../api/hooks.js";
import { Badge, Button, Card, ErrorNotice, Loaded, Notice, plural, Text } from "../../ui/index.js";
import { SourceLink } from "../authoring/parts.js";

export function Findings(): VNode {
  return (
    <Card title="Inventory" actions={<span class="muted">Last 30 days</span>} flush>
      <Loaded query={useApi("GET /v1/inventory")}>
        {({ findings, notes }) => (
          <ul class="entries findings">
            {findings.map(({ kind, subject, cause, next, source }) => (
              <li key={kind + subject}>
                <div class="row">
                  <Badge tone={kind === "never-called" ? "neutral" : "warn"}>{kind.replaceAll("-", " ")}</Badge>
                  <Text mono>{subject}</Text>
                  <span class="row end">{source && <SourceLink {...source} />}</span>
                </div>
                <p>
                  <Text>{cause}</Text>{" "}
                  <span class="muted">
                    <Text>{next}</Text>
                  </span>
                </p>
              </li>
            ))}
            <li class="muted" hidden={findings.length > 0 && notes.length === 0}>
              <Text>
                {[...(findings.length > 0 ? [] : ["Nothing was found unused or broken."]), ...notes].join(" ")}
              </Text>
            </li>
          </ul>
        )}
      </Loaded>
    </Card>
  );
}

export function AuditLog(): VNode {
  const { data, error, reload } = useApi("GET /v1/audit/verification");
  if (error) {
    if ((error as ApiError).status !== 404) return <ErrorNotice error={error} retry={reload} />;
    return <Notice>{error.message}</Notice>;
  }
  if (!data) return <Notice>Verifying the audit log…</Notice>;
  const again = (
    <Button kind="quiet" icon={RefreshCw} aria-label="Verify again" title="Verify again" onClick={reload} />
  );
  return (
    <Notice tone={data.intact ? "good" : "bad"} actions={again}>
      <strong>The audit log {data.intact ? "verifies." : "does not verify:"}</strong>{" "}
      <Text>{data.intact ? `Its chain is whole over ${plural(data.records, "record")}.` : data.problem}</Text>
    </Notice>
  );
}
