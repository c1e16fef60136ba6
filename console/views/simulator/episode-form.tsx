import { Plus, X } from "lucide-preact";
import type { VNode } from "preact";
import { jsonOr } from "../../../ir/json.js";
import { Button, Card, Field, Input, optionsOf } from "../../ui/index.js";
import {
  callerOf,
  type FormProps,
  firstSituation,
  inline,
  Lines,
  type Outline,
  objectText,
  SituationFields,
  type SituationForm,
} from "./situation.js";

interface Call {
  readonly tool: string;
  /** JSON. */
  readonly args: string;
  /** JSON, or else plain text. */
  readonly output: string;
  readonly approved: boolean;
}

export interface EpisodeFields extends SituationForm {
  readonly prompt: string;
  readonly calls: readonly Call[];
}

function callOf({ tools }: Outline, tool: string = tools[0]?.name ?? ""): Call {
  return { tool, args: inline(tools.find(({ name }) => name === tool)?.args ?? {}), output: "", approved: false };
}

export const firstEpisode = (outline: Outline): EpisodeFields => ({
  ...firstSituation(outline),
  prompt: "",
  calls: [callOf(outline)],
});

const outputText = (output: string): string =>
  jsonOr(output, undefined) === undefined ? JSON.stringify(output) : output;

/** What was typed as JSON is put in as it stands, since parsing it would round long numbers. */
export function episodeText(fields: EpisodeFields): string {
  const joined = (plain: object, written: string): string => `${JSON.stringify(plain).slice(0, -1)},${written}}`;
  const steps = fields.calls.map(({ tool, args, output, approved }, index) => {
    const written = `"args":${objectText(`Arguments of call ${index + 1}`, args)},"output":${outputText(output)}`;
    return joined({ tool, approved }, written);
  });
  const context = objectText("Context", fields.context);
  return joined({ prompt: fields.prompt, ...callerOf(fields) }, `"context":${context},"steps":[${steps}]`);
}

export function EpisodeForm({ outline, fields, onChange }: FormProps<EpisodeFields>): VNode {
  const { calls } = fields;
  const tools = outline.tools.map(({ name }) => name);
  const callCard = (call: Call, index: number): VNode => {
    const set = (changes: Partial<Call>): void => onChange({ calls: calls.with(index, { ...call, ...changes }) });
    const remove = (): void => onChange({ calls: calls.toSpliced(index, 1) });
    const pick = (tool: string): void => set(tools.includes(tool) ? callOf(outline, tool) : { tool });
    const actions = calls.length > 1 && (
      <Button kind="quiet" icon={X} aria-label={`Remove call ${index + 1}`} onClick={remove} />
    );
    return (
      <Card key={index} title={`Call ${index + 1}`} actions={actions}>
        <Field label="Tool">
          <Input class="mono" list="tools" value={call.tool} onValue={pick} />
        </Field>
        <Lines label="Arguments" value={call.args} onInput={(args) => set({ args })} />
        {index < calls.length - 1 && (
          <>
            <Lines label="Its result" hint="Text or JSON" value={call.output} onInput={(output) => set({ output })} />
            <label class="row">
              <input type="checkbox" checked={call.approved} onChange={() => set({ approved: !call.approved })} />
              If it asks, a person approves
            </label>
          </>
        )}
      </Card>
    );
  };
  return (
    <>
      <Card title="Session">
        <Field label="The user's words">
          <textarea
            rows={1}
            placeholder="What the user asked for"
            value={fields.prompt}
            onInput={(event) => onChange({ prompt: event.currentTarget.value })}
          />
        </Field>
        <SituationFields outline={outline} fields={fields} onChange={onChange} />
      </Card>
      {calls.map(callCard)}
      <datalist id="tools">{optionsOf(tools)}</datalist>
      <Button icon={Plus} onClick={() => onChange({ calls: [...calls, callOf(outline)] })}>
        Add a call
      </Button>
    </>
  );
}
