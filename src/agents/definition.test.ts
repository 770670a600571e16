import { expect, test } from 'vitest';
import { tempProject } from '../../test/support/project.ts';
import { toProblem } from '../core/errors.ts';
import { packagePath } from '../core/package.ts';
import { findAgentDefinitions, getAgentDefinition, parseAgentDefinition } from './definition.ts';

const AGENT = '[agent]\nname = "a"\ntype = "plain"\ninstructions = """\nkey = 1\n[table]\n"""\n';
const triggered = (topic: string, allowed: string) =>
  `${AGENT}[trigger]\ntopic = "${topic}"\nconnector = "b"\n[[tools]]\nname = "mqtt.publish"\nallowed_topics = ["${allowed}"]`;

function faultOf(text: string) {
  try {
    return parseAgentDefinition(text, 'a.toml');
  } catch (error) {
    const { line, message, hint = '' } = toProblem(error);
    return `${line}: ${message} ${hint}`;
  }
}

test('a definition is plain data with every limit on, however its file was saved', () => {
  const text = `${triggered('in/#', 'out/+')}\n[agent.metadata]\nmade_on = 2027-01-02`;
  const definition = parseAgentDefinition(text, 'a.toml');
  expect(JSON.parse(JSON.stringify(definition))).toStrictEqual(definition);
  expect(definition).toMatchObject({
    config: { metadata: { made_on: '2027-01-02' } },
    minTier: 1,
    trigger: { kind: 'mqtt', qos: 1 },
    tools: [{ connector: 'b', allowedTopics: ['out/+'] }],
    limits: { runTimeoutS: 300, concurrency: 8, maxBacklog: 10_000, dailyCostUsd: 10 },
  });
  expect(parseAgentDefinition(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'a.toml')).toEqual(definition);
});

test.each([
  [`${AGENT}temprature = 1\nseed = 1`, /^8: .*Did you mean "temperature"/],
  [`${AGENT}\n# hot\ntemperature = 1.5`, /^10: agent.temperature/],
  [`${AGENT}model = "claude-opus"`, /^8: .*not a model id/],
  [`${AGENT}name = "b"`, /^8: Not valid TOML/],
  [AGENT.replace('plain', 'websearch'), /^3: .*Did you mean "web_search"/],
  [AGENT.replace('"a"', '"../a"'), /^2: .*URLs and file names/],
  ['[agent]\nname = "a"\ntype = "plain"', /^1: agent.instructions: is required/],
  [`${AGENT}[[tools]]\nname = "table.sql"`, /^9: .*Did you mean "tables.sql"/],
  [`${triggered('in', 'out')}\n[[tools]]\nname = "tables.sql"\nmax_row = 1`, /^16: .*"max_rows"/],
  [`${triggered('in', 'out')}\nmax_rows = 1`, /^14: .*a setting of tables.sql/],
  [triggered('in/#/x', 'out'), /^9: .*last level/],
  [triggered('in', '$delayed/1/in'), /^13: .*broker's own/],
  [triggered('site/+/heat', 'site/a/#'), /^13: .*trigger the agent itself/],
  [triggered('$share/g/site/#', 'site'), /^13: .*trigger the agent itself/],
])('a wrong file is refused with its line (%#)', (text, fault) => {
  expect(faultOf(text)).toMatch(fault);
});

test('a wrong file or a repeated name costs only its own agent', () => {
  const project = tempProject({
    'agents/a.toml': AGENT,
    'agents/b.TOML': AGENT.replace('"a"', '"A"'),
    'agents/c.toml': '[agnet]',
  });
  const { definitions, problems } = findAgentDefinitions(project);
  expect(definitions.map(({ name }) => name)).toEqual(['a']);
  expect(problems.map(({ code }) => code)).toEqual(['DUPLICATE_AGENT', 'INVALID_FILE']);
  expect(() => getAgentDefinition(project, 'c')).toThrow('Did you mean "agent"?');
});

test('the example agents are valid', () => {
  const { definitions, problems } = findAgentDefinitions({ root: packagePath() });
  expect(problems).toEqual([]);
  expect(definitions.map(({ name }) => name)).toContain('temperature-monitor');
});
