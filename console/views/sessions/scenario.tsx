import { Download, FlaskConical } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useApi } from "../../api/hooks.js";
import { Button, Dialog, Loaded, Notice, Text } from "../../ui/index.js";

const FILE = "session.scenarios.yaml";

function download(text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
  Object.assign(document.createElement("a"), { href, download: FILE }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

function Scenario({ id, close }: { readonly id: string; readonly close: () => void }): VNode {
  const query = useApi("GET /v1/sessions/{id}/scenario", { id });
  const text = query.data?.text;
  return (
    <div class="stack">
      <p class="muted">
        A test that expects each call to be decided as it was. Run it with <code>ahc test MANIFEST {FILE}</code>.
      </p>
      <Loaded query={query}>
        {({ text, failure }) => (
          <>
            {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be within the keyboard's reach */}
            <pre class="scenario-text" tabIndex={0}>
              <Text mono>{text}</Text>
            </pre>
            <Notice tone={failure ? "warn" : "good"}>{failure ?? "It passes on the policy in force."}</Notice>
          </>
        )}
      </Loaded>
      <div class="row end">
        <Button onClick={close}>Close</Button>
        <Button kind="primary" icon={Download} busy={!text} onClick={() => download(text as string)}>
          Download
        </Button>
      </div>
    </div>
  );
}

export function SaveScenario({ id }: { readonly id: string }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon={FlaskConical} onClick={() => setOpen(true)}>
        Save as scenario
      </Button>
      {isOpen && (
        <Dialog title="Save as a scenario" onClose={() => setOpen(false)}>
          <Scenario id={id} close={() => setOpen(false)} />
        </Dialog>
      )}
    </>
  );
}
