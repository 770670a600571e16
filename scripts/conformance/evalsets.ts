import { join } from 'node:path';
import { messageOf } from '../../src/core/errors.ts';
import { readText } from '../../src/core/files.ts';
import { walkFiles } from '../../src/core/walk.ts';
import type { Case } from '../../src/evalsets/case.ts';
import { readConfig } from '../../src/evalsets/config.ts';
import { readEvalset } from '../../src/evalsets/read.ts';
import type { Conformance } from './main.ts';

const FOLDERS = ['adk', 'evals', 'triggers', 'edd-python', 'routing'];
const DATA = /\.(jsonl?|ya?ml)$/;
const NOT_EVALSET = /(design|skills_state|plugin_des)\.json$/;
const CONFIG = /config\.json$/;

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** How many cases a file has, found without edd's readers. */
function countCases(file: string, text: string): number {
  if (file.endsWith('.jsonl')) return count(text, /^\{/gm);
  if (!file.endsWith('.json')) return count(text, /^\s*- /gm);
  const value = JSON.parse(text);
  if (Array.isArray(value)) return 'expected_tool_use' in value[0] ? 1 : value.length;
  const list = value.eval_cases ?? value.evalCases ?? value.evals ?? value.cases ?? value.queries;
  return (list ?? [...value.should_trigger, ...value.should_not_trigger]).length;
}

function faultsOf(file: string, cases: readonly Case[]): string[] {
  const text = readText(file);
  const triggers = cases.filter((testCase) => testCase.type === 'trigger');
  const turns = cases.flatMap((testCase) => (testCase.type === 'conversation' ? testCase.turns : []));
  const stated = count(text, /"should_trigger":\s*true/g);
  const figures: [string, number, number | false][] = [
    ['cases', cases.length, countCases(file, text)],
    ['distinct ids', new Set(cases.map(({ id }) => id)).size, cases.length],
    [
      'trigger cases',
      triggers.length,
      /trigger|routing/.test(file.split(/[\\/]/).slice(-3).join()) && cases.length,
    ],
    [
      'positives',
      triggers.filter(({ shouldTrigger }) => shouldTrigger).length,
      stated > 0 && triggers.length > 0 && stated,
    ],
    [
      'older tool uses',
      turns.flatMap((turn) => turn.expectedCalls ?? []).length,
      text.includes('"expected_tool_use"') && count(text, /"tool_name":/g),
    ],
  ];
  return figures.flatMap(([name, read, expected]) =>
    expected === false || read === expected ? [] : `${read} ${name}, expected ${expected}`,
  );
}

/** Reads each evalset and each config. */
export default async function checkEvalsets(corpusFolder: string): Promise<Conformance> {
  const files = FOLDERS.flatMap((folder) =>
    walkFiles(join(corpusFolder, folder)).map((file) => `${folder}/${file}`),
  ).filter((file) => DATA.test(file) && !NOT_EVALSET.test(file));
  const failures = files.flatMap((name) => {
    const file = join(corpusFolder, name);
    try {
      if (!CONFIG.test(name))
        return faultsOf(file, readEvalset(file, { root: corpusFolder }).cases).map(
          (fault) => `${name}: ${fault}`,
        );
      const { metrics = [], problems } = readConfig(file, { root: corpusFolder, configFile: file });
      const named = Object.keys(JSON.parse(readText(file)).criteria).length;
      return metrics.length + problems.length === named ? [] : `${name}: a metric was lost`;
    } catch (error) {
      return `${name}: ${messageOf(error)}`;
    }
  });
  return { checked: files.length, failures };
}
