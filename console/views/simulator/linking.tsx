import { Split } from "lucide-preact";
import type { VNode } from "preact";
import { api } from "../../api/client.js";
import { useQuery } from "../../api/hooks.js";
import { Badge, Card, Empty, Facts, Loaded, Table, Text } from "../../ui/index.js";
import { useSettled, useSteady } from "../authoring/hooks.js";
import { useStored } from "../authoring/stored.js";
import {
  callerOf,
  firstSituation,
  objectText,
  SituationFields,
  type SituationForm,
  type TabProps,
  taintOf,
} from "./situation.js";

function Names({ names }: { readonly names: readonly string[] }): VNode {
  if (names.length === 0) return <span class="muted">None</span>;
  return <Text mono>{names.join(", ")}</Text>;
}

export function Linking({ text, outline }: TabProps): VNode {
  const [situation = firstSituation(outline), store] = useStored<SituationForm>("situation");
  const typed = useSettled(JSON.stringify(situation), 250);
  const linked = useSteady(
    useQuery(JSON.stringify([typed, text]), async () => {
      const context = JSON.parse(objectText("Context", situation.context));
      const taint = taintOf(situation);
      return api("POST /v1/draft/linking", { body: { text, context, taint, ...callerOf(situation) } });
    }),
  );
  if (outline.linking.length === 0) {
    return (
      <Empty icon={Split} title="This manifest has no profiles">
        A profile is the part of the actions that a session may use for now. Add <code>profiles</code> and{" "}
        <code>linking</code> in <a href="/policy">the editor</a>, and test here which one a session gets.
      </Empty>
    );
  }
  const all = outline.tools.map(({ name }) => name);
  return (
    <div class="pane trial">
      <div>
        <Card title="Session">
          <SituationFields outline={outline} fields={situation} onChange={(one) => store({ ...situation, ...one })} />
        </Card>
      </div>
      <div class="stack">
        <Loaded query={linked}>
          {({ profile, tools }) => (
            <Card title="What the session gets">
              <Facts
                facts={{
                  Profile: profile ? <Badge tone="accent">{profile}</Badge> : "None can be picked in this context",
                  "Tools left": <Names names={tools} />,
                  Withheld: <Names names={all.filter((name) => !tools.includes(name))} />,
                }}
              />
            </Card>
          )}
        </Loaded>
        <Table
          title="Linking rules"
          actions={<span class="muted">The first that holds wins</span>}
          label="Linking rules"
          rows={outline.linking.map((entry, index) => ({ ...entry, isMatch: index === linked.data?.entry }))}
          columns={[
            { title: "When", wide: true, cell: ({ when }) => (when ? <Text mono>{when}</Text> : "Otherwise") },
            {
              title: "Profile",
              cell: ({ profile, isMatch }) => <Badge tone={isMatch ? "accent" : "neutral"}>{profile}</Badge>,
            },
            { title: "Result", cell: ({ isMatch }) => isMatch && "Matched" },
          ]}
        />
      </div>
    </div>
  );
}
