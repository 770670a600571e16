import type { VNode } from 'preact';
import { useId } from 'preact/hooks';
import type { SkillInterface } from '../../../../skills/contract.ts';
import { formatDuration, formatUsage, usedModel } from '../../../../web/format.ts';
import { Callout, Empty, Section } from '../../../../web/ui/layout.tsx';
import { argumentsOf, type SchemaField, schemaFields } from '../../../../web/ui/schema-fields.ts';
import { Field } from '../../../../web/ui/text.tsx';
import type { SkillCall } from '../../wire.ts';
import { api, request } from '../api.ts';
import { useAction, useResource } from '../hooks.ts';
import { Busy, Failure, Pending } from '../parts.tsx';

const shown = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

function Input({ field }: { field: SchemaField }): VNode {
  const { name, control, required, type, choices, description } = field;
  const id = useId();
  const placeholder = field.default === undefined ? '' : shown(field.default);
  const common = { id, name, required: required && control !== 'text', 'aria-describedby': `${id}-note` };
  return (
    <div class="field">
      <span>
        <label for={id}>
          <strong>{name}</strong>
        </label>{' '}
        <span class="label">
          {[type, control === 'json' && 'as JSON', required && 'required'].filter(Boolean).join(', ')}
        </span>
      </span>
      {control === 'choice' ? (
        <select {...common}>
          <option value="">{placeholder ? `Default (${placeholder})` : 'Not given'}</option>
          {choices?.map((choice) => (
            <option key={shown(choice)} value={JSON.stringify(choice)}>
              {shown(choice)}
            </option>
          ))}
        </select>
      ) : control === 'number' ? (
        <input {...common} type="number" step="any" placeholder={placeholder} />
      ) : (
        <textarea {...common} rows={1} class="mono" spellcheck={false} placeholder={placeholder} />
      )}
      <span id={`${id}-note`} class="label">
        {description}
      </span>
    </div>
  );
}

function Result({ call: { output, error, state, printed, duration_ms, usage } }: { call: SkillCall }): VNode {
  return (
    <>
      <Failure of={error} />
      <Field label="Output" text={output} />
      <Field label="Printed" text={printed || null} />
      <Field label="State" text={Object.keys(state).length > 0 ? JSON.stringify(state, null, 2) : null} />
      <p class="label">
        {formatDuration(duration_ms)}
        {usedModel(usage) && ` · ${formatUsage(usage)}`}
      </p>
    </>
  );
}

/** Calls a function skill as it is on disk, through a form made from its `Input`. */
export function TrySkill({ name }: { name: string }): VNode {
  const described = useResource<SkillInterface>(api`/skills/${name}/interface`);
  const fields = schemaFields(described.data?.parameters ?? {});
  const call = useAction(async (signal, form: FormData): Promise<SkillCall> => {
    const input = argumentsOf(fields, (field) => String(form.get(field) ?? ''));
    return (await request(api`/skills/${name}/call`, { method: 'POST', body: { input }, signal })).json();
  });
  if (!described.data) return <Pending of={described} />;
  return (
    <div class="columns wide">
      <Section title="Input">
        <form
          class="form card padded"
          onSubmit={(event) => {
            event.preventDefault();
            call.start(new FormData(event.currentTarget));
          }}
        >
          {fields.map((field) => (
            <Input key={field.name} field={field} />
          ))}
          {fields.length === 0 && <p class="muted">This skill takes no parameters.</p>}
          {described.data.metadata.sideEffects !== false && (
            <Callout tone="error" title="This call is real">
              The skill may have side effects, and nothing is mocked here.
            </Callout>
          )}
          <div class="actions">
            <button type="submit" class="primary" aria-busy={call.busy}>
              Run skill
            </button>
          </div>
        </form>
      </Section>
      <Section title="Result">
        <div class="stack" aria-live="polite">
          {call.busy && <Busy>Running</Busy>}
          <Failure of={call.failure} />
          {call.data && <Result call={call.data} />}
          {!call.busy && !call.data && !call.failure && (
            <div class="card">
              <Empty title="Nothing has run yet">Each run takes the skill's files as they are on disk.</Empty>
            </div>
          )}
        </div>
      </Section>
    </div>
  );
}
