import type { VNode } from "preact";
import type { Answer } from "../../api/client.js";
import { Field, visible } from "../../ui/index.js";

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

export function Options({
  names,
  prefix = "",
}: {
  readonly names: readonly string[];
  readonly prefix?: string;
}): VNode {
  return (
    <>
      {names.map((name) => (
        <option key={name} value={prefix + name}>
          {visible(name)}
        </option>
      ))}
    </>
  );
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

export interface SituationProps {
  readonly outline: Outline;
  readonly situation: SituationForm;
  readonly onChange: (changes: Partial<SituationForm>) => void;
}

export function SituationFields({ outline, situation, onChange }: SituationProps): VNode {
  return (
    <>
      <div class="pair">
        <Field label="Caller">
          <select value={situation.caller} onChange={(event) => onChange({ caller: event.currentTarget.value })}>
            <option value="">The default</option>
            <optgroup label="Trust level">
              <Options names={outline.levels} prefix="trust:" />
            </optgroup>
            {outline.actors.length > 0 && (
              <optgroup label="Actor">
                <Options names={outline.actors} prefix="actor:" />
              </optgroup>
            )}
          </select>
        </Field>
        <Field label="Already tainted by">
          <select value={situation.channel} onChange={(event) => onChange({ channel: event.currentTarget.value })}>
            <option value="">Nothing</option>
            <Options names={outline.channels} />
          </select>
        </Field>
      </div>
      <Lines label="Context" value={situation.context} onInput={(context) => onChange({ context })} />
    </>
  );
}
