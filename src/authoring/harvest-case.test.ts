import { expect, test } from 'vitest';
import type { JsonObject } from '../core/json.ts';
import type { RunDetail } from '../runtime/wire.ts';
import { caseFrom, whyUnfit } from './harvest-case.ts';

const call = (name: string, args: JsonObject, ok = true) => ({
  type: 'tool_result',
  name,
  args,
  ok,
  result: ok ? 'fine' : 'refused',
});

function harvested(steps: object[], rest: Partial<RunDetail> = {}, tools = ['mqtt.publish', 'tables.sql']) {
  const timeline = [{ type: 'tools_resolved', tools }, ...steps];
  const run = {
    id: '1',
    status: 'success',
    topic: null,
    message: 'Hi',
    reply: 'Bye',
    error: null,
    timeline,
    ...rest,
  };
  return caseFrom([{ run: run as RunDetail, chosen: true }], []);
}

test('an agent with no tools gets no check, since it could not fail', () => {
  expect(harvested([], {}, [])).toMatchObject({
    expect: undefined,
    note: expect.stringContaining('replied: Bye'),
  });
});

test('a call that failed is neither expected nor forbidden, and is never the first mock', () => {
  const refused = call('tables.sql', { sql: 'a' }, false);
  expect(harvested([refused]).expect).toBeUndefined();
  expect(harvested([refused, call('tables.sql', { sql: 'b' })])).toMatchObject({
    expect: { tools: { calls: [{ args: { sql: 'b' } }], match: 'in_order' } },
    mock: [{ result: 'fine' }, { result: 'refused' }, { tool: 'mqtt.publish' }],
  });
});

test("a failed run's calls are mocks and not expectations", () => {
  expect(harvested([call('mqtt.publish', { topic: 'a' })], { status: 'timeout' })).toMatchObject({
    expect: undefined,
    mock: [{ tool: 'mqtt.publish', args: { topic: 'a' } }],
  });
});

test('arguments that cannot be matched as they are may be anything', () => {
  const args = { topic: 'a', payload: '{"token":"abc"}', filter: { $gt: 3 } };
  expect(harvested([call('find', args)]).expect).toEqual({
    tools: [{ name: 'find', args: { topic: 'a', payload: { $any: true }, filter: { $any: true } } }],
  });
});

test("a skill's files are read again, not replayed", () => {
  expect(
    harvested([call('load_skill', {}), call('read', {})], {}, ['load_skill', 'read']).mock,
  ).toBeUndefined();
});

test.each([
  [' ', false, true],
  ['Hi', true, false],
  [{ topic: 'a', payload: '' }, false, false],
  [{ topic: 'a', payload: '' }, true, true],
])('the message %j, to a plugin: %s, is unfit: %s', (message, isPlugin, unfit) => {
  expect(whyUnfit({ message } as RunDetail, isPlugin) !== undefined).toBe(unfit);
});
