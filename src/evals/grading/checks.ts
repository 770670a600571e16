import { once } from '../../core/collections.ts';
import { messageOf } from '../../core/errors.ts';
import type { Json } from '../../core/json.ts';
import type { Check } from '../../evalsets/case.ts';
import { brief, type Comparison, describeDifference, findDifference } from '../../scoring/json-difference.ts';
import { matchesPattern } from '../../scoring/patterns.ts';
import { trajectoryFault } from '../../scoring/trajectory.ts';
import type { ExpectedCall } from '../../scoring/types.ts';
import type { Outcome } from '../target.ts';
import { commonPrefix, describeScore, type Finding, failed, held } from './finding.ts';

type CheckOf<T extends Check['type']> = Extract<Check, { type: T }>;

// Even a repeated `import()` costs more than most checks.
const loadRouge = once(() => import('./overlap.ts'));
const loadSchema = once(() => import('../../scoring/schema.ts'));

function checkEquals(expected: string, output: string): Finding {
  if (output === expected) return held('The output is as expected.');
  const how =
    output.trim() === expected.trim()
      ? 'only in white space at its ends'
      : `from character ${commonPrefix(expected, output) + 1}`;
  return failed(`The output differs ${how}.`, expected, output);
}

function checkPresence(values: string[], output: string, wanted: boolean): Finding {
  const faults = values.filter((value) => output.includes(value) !== wanted);
  if (faults.length === 0) return held(`The output has ${wanted ? 'all' : 'none'} of the texts.`);
  const listed = faults.map(brief).join(', ');
  return wanted
    ? failed(`The output lacks ${listed}.`, faults.join('\n'), output)
    : failed(`The output contains ${listed}.`, `no ${listed}`, output);
}

function checkRegex({ pattern, flags }: CheckOf<'regex'>, output: string): Finding {
  const shown = `/${pattern}/${flags}`;
  return matchesPattern(output, pattern, flags)
    ? held(`The output matches ${shown}.`)
    : failed(`The output does not match ${shown}.`, shown, output);
}

function compareJson(subject: string, expected: Json, actual: Json, mode: Comparison): Finding {
  const difference = findDifference(expected, actual, mode);
  if (!difference) return held(`The ${subject} is as expected.`);
  const pretty = (value: Json): string => JSON.stringify(value, null, 2);
  const detail = `In the ${subject}, ${describeDifference(difference, 'the value')}.`;
  return failed(detail, pretty(expected), pretty(actual));
}

function withJson(output: string, check: (value: Json) => Finding): Finding {
  let value: Json;
  try {
    value = JSON.parse(output);
  } catch (error) {
    return failed(`The output is not JSON: ${messageOf(error)}`, 'JSON', output);
  }
  return check(value);
}

async function checkSchema({ schema }: CheckOf<'schema'>, output: string): Promise<Finding> {
  const { schemaFault } = await loadSchema();
  return withJson(output, (value) => {
    const fault = schemaFault(schema, value);
    return fault ? failed(fault, 'JSON that fits the schema', output) : held('The output fits the schema.');
  });
}

async function checkRouge(check: CheckOf<'rouge'>, output: string): Promise<Finding> {
  const { score, explain } = await (await loadRouge()).scoreOverlap(output, check);
  const detail = `${check.variant} F1 ${describeScore(score, check.threshold)}`;
  if (score >= check.threshold) return { ...held(detail), score };
  return { ...failed(`${detail} ${explain()}`, check.reference, output), score };
}

function checkError(text: string, { error, output }: Outcome): Finding {
  if (error === undefined) return failed('An error was expected, but there was none.', text, output);
  return error.includes(text)
    ? held('It gave the expected error.')
    : failed(`The error does not mention ${brief(text)}.`, text, error);
}

export function checkExitCode(code: number, exitCode: number | undefined): Finding {
  if (exitCode === code) return held(`The exit code is ${code}.`);
  const actual = String(exitCode ?? 'none');
  return failed(`The exit code is ${actual}, expected ${code}.`, String(code), actual);
}

function checkTools(check: CheckOf<'tools'>, { turns }: Outcome): Finding {
  const calls = turns.flatMap((turn) => turn.calls);
  const fault = trajectoryFault(check.calls, calls, check);
  if (!fault) return held('The tool calls are as expected.');
  const format = ({ name, args }: ExpectedCall): string =>
    args && !check.ignoreArgs ? `${name}(${JSON.stringify(args)})` : name;
  const list = (some: ExpectedCall[]): string => some.map(format).join('\n') || '(no calls)';
  return failed(fault, list(check.calls), list(calls));
}

/** Applies a check that needs neither a model nor the user's code. */
export function applyCheck(
  check: Exclude<Check, { type: 'rubric' | 'custom' }>,
  outcome: Outcome,
): Finding | Promise<Finding> {
  const { output, state } = outcome;
  switch (check.type) {
    case 'equals':
      return checkEquals(check.value, output);
    case 'contains':
    case 'not_contains':
      return checkPresence(check.values, output, check.type === 'contains');
    case 'regex':
      return checkRegex(check, output);
    case 'json':
      return withJson(output, (value) => compareJson('output', check.subset, value, 'subset'));
    case 'schema':
      return checkSchema(check, output);
    case 'rouge':
      return checkRouge(check, output);
    case 'state':
      return compareJson('state', check.subset, state, 'subset');
    case 'final_session_state':
      return compareJson('state', check.state, state, 'equal');
    case 'error':
      return checkError(check.text, outcome);
    case 'exit_code':
      return checkExitCode(check.code, outcome.exitCode);
    case 'tools':
      return checkTools(check, outcome);
  }
}
