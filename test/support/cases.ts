import type { Respond } from './model-server/index.ts';
import type { Files } from './project.ts';

export function unitSet(skill: string, cases: object[]): Files {
  return { [`evalsets/${skill}/unit.evalset.json`]: { skill, cases } };
}

/** By default three queries that name the skill, for `routeByWord`, and three that name none. */
export function triggerSet(
  skill: string,
  positives = ['first', 'second', 'third'].map((nth) => `the ${nth} ${skill} request`),
  negatives = ['what time is it', 'tell me a joke', 'good morning'],
): Files {
  const cases = [
    ...positives.map((query, index) => ({ id: `p${index + 1}`, query, should_trigger: true })),
    ...negatives.map((query, index) => ({ id: `n${index + 1}`, query, should_trigger: false })),
  ];
  return { [`evalsets/${skill}/trigger.evalset.json`]: { skill, cases } };
}

/** A scripted router: it picks the first listed skill whose name is a word of the query. */
export const routeByWord: Respond = ({ text, tools, system, toolResults }) => {
  if (toolResults.length > 0) return undefined;
  const words = text.split(' ');
  const tool = tools.find(({ name }) => words.includes(name));
  if (tool) return { calls: [{ name: tool.name, args: { text } }] };
  const listed = [...(system ?? '').matchAll(/^- ([\w-]+):/gm)].find(([, name]) =>
    words.includes(name as string),
  );
  return listed
    ? { calls: [{ name: 'load_skill', args: { skill_name: listed[1] as string } }] }
    : 'No skill fits.';
};

/** Each case's status by id. */
export function statuses(report: { cases: { id: string; status: string }[] }): Record<string, string> {
  return Object.fromEntries(report.cases.map(({ id, status }) => [id, status]));
}
