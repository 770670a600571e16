import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editSource } from './agent-file.ts';

const REST = 'type = "plain"\ninstructions = """\nname = "decoy"\ndescription = "decoy"\n"""\n';
const edited = (toml: string, edit = { name: 'b', description: 'New.' }) =>
  editSource(toml, 'a.toml', edit).toml;

test.each([
  [
    'comments',
    `# name = "old"\n[agent]\n${REST}name='a'  # the id\n`,
    `# name = "old"\n[agent]\n${REST}name="b"  # the id\ndescription = "New."\n`,
  ],
  [
    'a long description',
    `[agent]\n"name" = "a"\ndescription = '''\nOld\n''' # why\n${REST}`,
    `[agent]\n"name" = "b"\ndescription = "New." # why\n${REST}`,
  ],
  [
    'CRLF and a byte-order mark',
    '\uFEFF[agent]\r\n  name = "a"\r\ntype = "plain"\r\ninstructions = "x"',
    '\uFEFF[agent]\r\n  name = "b"\r\n  description = "New."\r\ntype = "plain"\r\ninstructions = "x"',
  ],
  [
    'dotted keys',
    'agent.name = "a"\nagent.type = "plain"\nagent.instructions = "x"',
    'agent.name = "b"\nagent.description = "New."\nagent.type = "plain"\nagent.instructions = "x"',
  ],
  [
    'an inline table',
    'agent = { name = "a", type = "plain", instructions = "x" }',
    'agent = { name = "b", description = "New.", type = "plain", instructions = "x" }',
  ],
])('an edit keeps %s', (_, before, after) => {
  expect(edited(before)).toBe(after);
});

test('any description stays text, and a bad name is refused', () => {
  const toml = `[agent]\nname = "a"\n${REST}`;
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: fc.constantFrom(...'"\'\\\n$&#\x7f[') }),
  );
  fc.assert(
    fc.property(text, (description) => {
      expect(editSource(toml, 'a.toml', { description }).definition.config.description).toBe(description);
    }),
    { seed: 1 },
  );
  expect(() => editSource(toml, 'a.toml', { name: '../b' })).toThrow('cannot be used in URLs');
});
