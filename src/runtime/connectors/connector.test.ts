import { expect, test } from 'vitest';
import { parseAgentDefinition } from '../../agents/definition.ts';
import { redact } from '../../core/secrets.ts';
import { resolveConnector } from './connector.ts';
import { connectorTools } from './tools.ts';

const projectWith = (urls: Record<string, string>, file = {}) => ({
  root: '.',
  config: { connectors: Object.fromEntries(Object.entries(urls).map(([name, url]) => [name, { url }])) },
  env: { shell: {}, file },
});

test('a variable is a password of any characters, or a whole address', () => {
  const env = { PW: 'a/b@c#d%41', ALL: 'postgres://me:x%40y@localhost/db' };
  const project = projectWith({ a: `mqtts://me:\${PW}@localhost`, b: `\${ALL}` }, env);
  expect(resolveConnector(project, 'a')).toMatchObject({
    password: env.PW,
    address: 'mqtts://localhost:8883',
  });
  expect(resolveConnector(project, 'b')).toMatchObject({ kind: 'postgres', password: 'x@y' });
  expect(redact(env.PW)).toBe('[redacted]');
});

test.each([
  [`mqtt://me:\${MISSING}@localhost`, 'MISSING is not set'],
  ['localhost:1883', 'not the address'],
  ['mqtt://me:12/34@localhost', 'not the address'],
  ['mqtt://me:12?34@localhost', 'not the address'],
  ['postgres://localhost', 'mqtt:// is needed'],
])('%s is refused', (url, reason) => {
  expect(() => resolveConnector(projectWith({ a: url }), 'a', 'mqtt')).toThrow(reason);
});

test('an agent may publish to its own topic only on another broker', () => {
  const definition = parseAgentDefinition(
    `agent = { name = "a", type = "plain", instructions = "Relay." }
     trigger = { topic = "t", connector = "from" }
     tools = [{ name = "mqtt.publish", connector = "to", allowed_topics = ["t"] }]`,
    'a.toml',
  );
  const open = (to: string) => connectorTools(definition, projectWith({ from: 'mqtt://localhost', to }));
  expect(() => open('mqtt://127.0.0.1:1883')).toThrow('are one broker');
  expect(() => open('mqtts://localhost')).toThrow('are one broker');
  expect(open('mqtt://localhost:1884').tools).toHaveLength(1);
});
