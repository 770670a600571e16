import type { VNode } from 'preact';
import type { AgentDetail } from '../../../../runtime/wire.ts';
import { counted } from '../../../../web/format.ts';
import { href, navigate } from '../../../../web/ui/router.ts';
import { api, change } from '../api.ts';
import { DialogButton } from '../dialog.tsx';

type Props = { agent: AgentDetail };

export function EditAgent({ agent: { name, description, file } }: Props): VNode {
  async function save(form: FormData): Promise<void> {
    const edited = { name: String(form.get('name')).trim(), description: String(form.get('description')) };
    await change('PATCH', api`/agents/${name}`, edited);
    if (edited.name !== name) navigate(href(['agents', edited.name]));
  }
  return (
    <DialogButton label="Edit" title="Edit Agent" confirm="Save" onConfirm={save}>
      <label class="field">
        <span class="label">Agent Name</span>
        <input name="name" defaultValue={name} required autocomplete="off" />
      </label>
      <label class="field">
        <span class="label">Description</span>
        <textarea name="description" defaultValue={description} rows={3} />
      </label>
      <p class="muted">This rewrites {file}.</p>
    </DialogButton>
  );
}

export function DeleteAgent({ agent: { name, file, stats } }: Props): VNode {
  async function remove(): Promise<void> {
    await change('DELETE', api`/agents/${name}?confirm=${name}`);
    navigate(href(['agents']));
  }
  return (
    <DialogButton label="Delete" title={`Delete ${name}?`} confirm="Delete agent" danger onConfirm={remove}>
      <p>
        It stops at once. {file} is deleted, with its sessions and the history of{' '}
        {counted(stats.total_runs, 'run')}. <strong>This cannot be undone.</strong>
      </p>
    </DialogButton>
  );
}
