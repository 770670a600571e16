import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAgentDefinition } from '../agents/definition.ts';
import { type AgentForm, formOf, formWriter } from './agent-proposal-form.ts';

const read = (text: string) => parseAgentDefinition(text, '/p/agents/a.toml');
const pieces = [
  '"""',
  "'''",
  '"',
  '\\',
  '\n',
  '\r\n',
  '\t',
  '\u007f',
  '\0',
  '#',
  '温度',
  '😀',
  ' ',
  '\n[agent.plugin]\n',
];
const text = fc
  .array(fc.constantFrom(...pieces, 'word'), { maxLength: 8 })
  .map((parts) => `${parts.join('')}x`);
const connector = fc.constantFrom('one', 'two');
const forms: fc.Arbitrary<AgentForm> = fc.record(
  {
    name: fc.constant('a'),
    description: text,
    type: fc.constantFrom('plain', 'web_search'),
    instructions: text,
    skills: fc.subarray(['s', 't']),
    trigger: fc.option(fc.record({ connector, topic: fc.constant('in/#'), qos: fc.nat(2) }), { freq: 2 }),
    publish: fc.option(
      fc.record({ connector, allowed_topics: fc.subarray(['o/"', 'p/#'], { minLength: 1 }) }),
      { freq: 2 },
    ),
    sql: fc.option(fc.record({ connector, allow_writes: fc.boolean(), max_rows: fc.constantFrom(null, 5) }), {
      freq: 2,
    }),
  },
  { noNullPrototype: true },
);

const BARE = `# The night shift's agent.
[agent]
name = "a"
type = "plain"
system_instruction = 'Watch.'
daily_cost_usd = 2 # agreed with finance

[agent.metadata]
since = 2026-01-05
`;
const FULL = `${BARE.replace("system_instruction = 'Watch.'\n", '')}
[agent.instructions]
text = """
Watch."""

[trigger]
topic = "in/+"
connector = "one"

[[tools]]
name = "tables.sql"
connector = "two"
max_rows = 7

[[tools]]
name = "mqtt.publish"
allowed_topics = ["p/#"]
`;

test('any text stays text in a new file', async () => {
  const write = await formWriter();
  fc.assert(
    fc.property(forms, (form) => {
      const definition = read(write(form));
      expect(formOf(definition)).toEqual(form);
      expect(definition.config.plugin).toBeUndefined();
    }),
    { seed: 1, numRuns: 40 },
  );
});

test.each([BARE, FULL])(
  'a change keeps the comments and settings that the form does not cover',
  async (original) => {
    const write = await formWriter({ text: original, form: formOf(read(original)) });
    fc.assert(
      fc.property(forms, (form) => {
        const written = write(form);
        expect(formOf(read(written))).toEqual(form);
        // A patch cannot put these in every kind of string, and then the file is written afresh.
        fc.pre(!/(?![\n\t])\p{Cc}/u.test(form.instructions));
        for (const kept of [
          "# The night shift's agent.",
          'daily_cost_usd = 2 # agreed with finance',
          'since = 2026-01-05',
        ])
          expect(written).toContain(kept);
      }),
      { seed: 1, numRuns: 40 },
    );
  },
);
