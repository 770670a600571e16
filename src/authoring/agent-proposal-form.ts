// The part of an agent's file that a model may write, and how it becomes TOML.
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { AgentDefinition } from '../agents/definition.ts';
import { MQTT_PUBLISH, TABLES_SQL } from '../agents/definition-tools.ts';
import { AgentType } from '../agents/members/agent-type.ts';
import { requireLazily } from '../core/package.ts';

/** It has no place for a plugin, a model or a cost cap, so no reply can set one. */
export const AgentForm = z.strictObject({
  name: z.string(),
  description: z.string(),
  type: z.enum(AgentType),
  instructions: z.string(),
  skills: z.array(z.string()),
  trigger: z
    .strictObject({ connector: z.string(), topic: z.string(), qos: z.int().min(0).max(2) })
    .nullable(),
  publish: z.strictObject({ connector: z.string(), allowed_topics: z.array(z.string()) }).nullable(),
  sql: z
    .strictObject({ connector: z.string(), allow_writes: z.boolean(), max_rows: z.int().nullable() })
    .nullable(),
});
export type AgentForm = z.output<typeof AgentForm>;

type Table = Record<string, unknown>;
type FileTables = { agent: Table; trigger?: Table; tools?: Table[] };

/** A patch keeps a string's style, so this gives a new agent instructions that read as lines. */
const BLANK_FILE = '[agent]\nname = ""\ndescription = ""\ntype = ""\ninstructions = """\n"""\n';

const toml = (): typeof import('smol-toml') => requireLazily('smol-toml');

export function formOf({ name, config, skills, trigger, tools }: AgentDefinition): AgentForm {
  const [publish, sql] = [MQTT_PUBLISH, TABLES_SQL].map((tool) => tools.find((own) => own.name === tool));
  return {
    name,
    description: config.description,
    type: Object.values(AgentType).find((type) => type === config.type) ?? AgentType.PLAIN,
    instructions: config.instructions?.text ?? '',
    skills,
    trigger: trigger ? { connector: trigger.connector, topic: trigger.topic, qos: trigger.qos } : null,
    publish: publish ? { connector: publish.connector, allowed_topics: publish.allowedTopics ?? [] } : null,
    sql: sql
      ? { connector: sql.connector, allow_writes: sql.allowWrites ?? false, max_rows: sql.maxRows ?? null }
      : null,
  };
}

/** Writes only the values that differ from `before`, so the rest stays as its author spelt it. */
function amend(table: Table, before: Table | null | undefined, after: Table): Table {
  for (const [key, value] of Object.entries(after)) {
    if (isDeepStrictEqual(before?.[key], value)) continue;
    if (value === null) delete table[key];
    else table[key] = value;
  }
  return table;
}

function applyForm(file: FileTables, form: AgentForm, before: Partial<AgentForm>): void {
  const { trigger, publish, sql, instructions, ...agent } = form;
  amend(file.agent, before, agent);
  if (instructions !== before.instructions) {
    const key = 'system_instruction' in file.agent ? 'system_instruction' : 'instructions';
    file.agent[key] = typeof file.agent[key] === 'object' ? { text: instructions } : instructions;
  }

  if (trigger) file.trigger = amend(file.trigger ?? { kind: 'mqtt' }, before.trigger, trigger);
  else delete file.trigger;

  let tools = file.tools ?? [];
  const settle = (name: string, was: Table | null | undefined, now: Table | null): void => {
    const table = tools.find((tool) => tool.name === name);
    if (!now) tools = tools.filter((tool) => tool !== table);
    // The connector is always written: one that was left out follows the trigger's, which may have changed.
    else if (table) amend(table, { ...was, connector: table.connector }, now);
    else tools.push(amend({ name }, undefined, now));
  };
  settle(MQTT_PUBLISH, before.publish, publish);
  settle(TABLES_SQL, before.sql, sql);
  if (tools.length > 0) file.tools = tools;
  else delete file.tools;
}

/** A function that gives the text of a file, or of a new one, with a form's changes made in it. */
export async function formWriter(current?: {
  text: string;
  form: AgentForm;
}): Promise<(form: AgentForm) => string> {
  const { patch } = await import('@decimalturn/toml-patch');
  const { parse, stringify } = toml();
  const text = current?.text ?? BLANK_FILE;
  return (form) => {
    const file = parse(text) as FileTables;
    const present = Object.keys(file);
    applyForm(file, form, current?.form ?? { skills: [] });
    const plain = stringify(file);
    try {
      // The library cannot add a list of tables, so whole new tables are appended first.
      const added = Object.entries(file).filter(([key]) => !present.includes(key));
      const extended =
        added.length > 0 ? `${text.trimEnd()}\n\n${stringify(Object.fromEntries(added))}` : text;
      const patched = patch(extended, file);
      // A patch keeps comments and layout, and is trusted only if the real parser reads the same values from it.
      return isDeepStrictEqual(parse(patched), parse(plain)) ? patched : plain;
    } catch {
      return plain;
    }
  };
}
