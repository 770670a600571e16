import { expect, test } from 'vitest';
import { parseJson } from '../../core/documents.ts';
import { prettyJson } from '../../core/json.ts';
import { toDesign } from './design.ts';
import { describeType, parseType } from './value-type.ts';

const read = (more: object) =>
  toDesign(parseJson(prettyJson({ name: 'a', description: 'Does a.', ...more }), 'design.json'));
const parameter = (form: object) => read({ parameters: [{ name: 'p', ...form }] }).parameters[0];

test.each([
  ['str', 'string'],
  ['Integer', 'integer'],
  ['typing.Optional[float]', 'number'],
  ['bool | None', 'boolean'],
  ['List[Dict[str, Any]]', 'array of object'],
  ['string[]', 'array of string'],
  ['Record<string, int[]>', 'object of array of integer'],
])('the type %s is %s', (text, meant) => {
  expect(describeType(parseType(text))).toBe(meant);
});

test.each(['str | int', 'dict[int, str]', 'str[int]', 'list[Thing]', `int${'[]'.repeat(9000)}`])(
  'unknown type %#',
  (text) => {
    expect(parseType(text)).toBeUndefined();
  },
);

test.each([
  ['int', '3', 3],
  ['float', '-0.5', -0.5],
  ['bool', 'False', false],
  ['list[str]', "['a', 'b']", ['a', 'b']],
  ['dict', '{"a": 1}', { a: 1 }],
  ['int', 'None', undefined],
  ['str', null, undefined],
  ['str', '007', '007'],
  ['str', '', ''],
  ['int', 0, 0],
])('a %s default of %j is %j', (type, written, meant) => {
  expect(parameter({ type, default: written }).default).toEqual(meant);
});

test('choices are read as the type, and a required parameter has no default', () => {
  expect(parameter({ type: 'int', choices: ['1', 2], default: '2', required: true })).toMatchObject({
    choices: [1, 2],
    default: undefined,
  });
});

test.each([
  [{ type: 'int', default: 'three' }, 'default'],
  [{ type: 'int', default: '1.5' }, 'default'],
  [{ type: 'float', default: '.inf' }, 'default'],
  [{ type: 'int', le: 5, default: '6' }, 'default'],
  [{ type: 'str', choices: ['a'], default: 'b' }, 'default'],
  [{ type: 'str', pattern: '^a', default: 'b' }, 'default'],
  [{ type: 'list', items_type: 'int', default: '["a"]' }, 'default'],
  [{ type: 'int', le: 1, ge: 2 }, 'ge'],
  [{ type: 'int', le: 1.8, ge: 1.2 }, 'ge'],
  [{ type: 'str', ge: 1 }, 'ge'],
  [{ type: 'int', max_length: 1 }, 'max_length'],
  [{ type: 'str', pattern: '(' }, 'pattern'],
  [{ type: 'str', pattern: '\\Aa\\Z' }, 'pattern'],
  [{ type: 'int', pattern: 'a' }, 'pattern'],
  [{ type: 'dict', choices: ['a'] }, 'choices'],
  [{ type: 'list[str]', items_type: 'int' }, 'items_type'],
  [{ type: 'strng' }, 'type'],
])('%j is refused at %s', (form, key) => {
  const line =
    6 + Object.keys(form).reduce((sum, name) => sum + prettyJson(form[name]).split('\n').length - 1, 0);
  const at = { message: expect.stringContaining(`parameters[0].${key}: `), file: 'design.json' };
  expect(() => parameter(form)).toThrow(expect.objectContaining(key === 'choices' ? at : { ...at, line }));
});

test.each([
  [{ functions: [] }, '"functions" form'],
  [{ module_type: 'workflow' }, '"workflow" form'],
  [{ steps: [] }, '"workflow" form'],
  [{ paramters: [] }, 'Did you mean "parameters"'],
  [{ name: 'My_Skill' }, 'letters, digits and hyphens'],
  [{ description: 'x'.repeat(1025) }, 'over the limit of 1024'],
  [{ dependencies: ['a'] }, 'cannot depend on itself'],
  [{ parameters: [{ name: '__proto__', type: 'str' }] }, 'reserved'],
  [{ parameters: Array(2).fill({ name: 'p', type: 'str' }) }, 'given twice'],
])('design %# is refused', (more, message) => {
  expect(() => read(more)).toThrow(message);
});

test('the hash is of what a design says, and is the one that stamped files already carry', () => {
  const { hash } = toDesign(
    parseJson('{"description":"Does a.","version":1,\n"name":"\\u0061"}', 'design.json'),
  );
  expect(hash).toBe(read({}).hash);
  expect(hash).toBe('da84f3bb07c26ddfe6ff99b2c90bb8ec');
  expect(hash).not.toBe(read({ side_effects: false }).hash);
});
