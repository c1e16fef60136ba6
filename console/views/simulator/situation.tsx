import type { VNode } from "preact";
import type { Answer } from "../../api/client.js";
import { Field, optionsOf, Select } from "../../ui/index.js";

export type Outline = Answer<"POST /v1/draft/outline">;

/** `text` is the edit, or undefined for the saved manifest. */
export interface TabProps {
  readonly text: string | undefined;
  readonly outline: Outline;
}

/** How a session stands, as the form holds it. */
export interface SituationForm {
  /** `trust:LEVEL`, `actor:NAME`, or empty. */
  readonly caller: string;
  readonly channel: string;
  /** JSON. */
  readonly context: string;
}

/** JSON on one line, spaced as a person would write it. */
export const inline = (value: unknown): string =>
  JSON.stringify(value, null, 1).replace(/,\n */g, ", ").replace(/\n */g, "");

export const taintOf = ({ channel }: SituationForm): string[] => (channel ? [channel] : []);

export const firstSituation = ({ context }: Outline): SituationForm => ({
  caller: "",
  channel: "",
  context: inline(context),
});

export function callerOf({ caller }: SituationForm): { actor?: string; trust?: string } {
  const [, key, name] = /^(actor|trust):(.*)/s.exec(caller) ?? [];
  return key ? { [key]: name } : {};
}

/** The text itself, if it is a JSON object. Throws in words if not. */
export function objectText(name: string, text: string): string {
  const json = text.trim() || "{}";
  try {
    JSON.parse(json);
  } catch (error) {
    throw new Error(`${name}: this is not JSON. ${(error as Error).message}`);
  }
  if (!json.startsWith("{")) throw new Error(`${name}: write an object, such as {"name": "value"}.`);
  return json;
}

export function Lines(props: { label: string; value: string; hint?: string; onInput: (value: string) => void }): VNode {
  return (
    <Field label={props.label}>
      <textarea
        class="mono"
        rows={1}
        spellcheck={false}
        placeholder={props.hint}
        value={props.value}
        onInput={(event) => props.onInput(event.currentTarget.value)}
      />
    </Field>
  );
}

export interface FormProps<Fields> {
  readonly outline: Outline;
  readonly fields: Fields;
  readonly onChange: (changes: Partial<Fields>) => void;
}

export function SituationFields({ outline, fields, onChange }: FormProps<SituationForm>): VNode {
  const [{ levels, actors, channels }, { caller, channel, context }] = [outline, fields];
  return (
    <>
      <div class="pair">
        <Select
          label="Caller"
          options={{ "The default": "" }}
          value={caller}
          onValue={(caller) => onChange({ caller })}
        >
          <optgroup label="Trust level">{optionsOf(levels, "trust:")}</optgroup>
          {actors.length > 0 && <optgroup label="Actor">{optionsOf(actors, "actor:")}</optgroup>}
        </Select>
        <Select
          label="Already tainted by"
          options={{ Nothing: "" }}
          value={channel}
          onValue={(channel) => onChange({ channel })}
        >
          {optionsOf(channels)}
        </Select>
      </div>
      <Lines label="Context" value={context} onInput={(context) => onChange({ context })} />
    </>
  );
}
