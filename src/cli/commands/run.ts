import { Command, InvalidArgumentError, Option } from 'commander';
import { fromProblem, toProblem } from '../../core/errors.ts';
import { isRecord, type JsonObject } from '../../core/json.ts';
import { openModels } from '../../models/open.ts';
import { REFUSED_INPUT, type SkillInterface } from '../../skills/contract.ts';
import { generatedProblems } from '../../skills/design/drift.ts';
import { createSkillRunner } from '../../skills/runner.ts';
import type { Skill } from '../../skills/skill.ts';
import { SkillsState } from '../../skills/state.ts';
import { interruptSignal, positiveNumber } from '../options.ts';
import { EXIT, formatProblem, note, print, printJson } from '../output.ts';
import { parameterOptions, parseJsonFlag } from '../parameter-flags.ts';

interface Flags {
  input?: JsonObject;
  state?: JsonObject;
  model?: string;
  timeout?: number;
  json?: boolean;
}

function parseObject(text: string): JsonObject {
  const value = parseJsonFlag(text);
  if (!isRecord(value)) throw new InvalidArgumentError('Expected a JSON object.');
  return value;
}

const ownOptions = (): Option[] => [
  new Option('--input <json>', 'the parameters as one JSON object; flags win over it').argParser(parseObject),
  new Option('--state <json>', 'the initial context.state').argParser(parseObject),
  new Option('--model <id>', 'the model that the skill may ask'),
  new Option('--timeout <seconds>', 'how long its code may run (default: 30)').argParser(positiveNumber),
  new Option('--json', 'print the result and the state as one JSON document'),
];

/** After the skill's name, a parameter wins over edd's own flag of the same name. Before it, edd's does. */
function parseCall(
  skill: Skill,
  { metadata, parameters }: SkillInterface,
  words: string[],
  before: Flags,
): { params: JsonObject; flags: Flags } {
  const command = new Command(`edd run ${skill.name}`).description(metadata.description).exitOverride();
  const params = parameterOptions(parameters);
  const taken = new Set([...params.values()].flatMap(({ short, long }) => [short, long]));
  const own = ownOptions().filter(({ long }) => !taken.has(long));
  for (const option of params.values()) command.addOption(option.helpGroup('Parameters:'));
  for (const option of own) command.addOption(option);
  command.parse(words, { from: 'user' });

  const given = (options: Iterable<[string, Option]>): JsonObject =>
    Object.fromEntries(
      [...options]
        .map(([name, option]) => [name, command.getOptionValue(option.attributeName())])
        .filter(([, value]) => value !== undefined),
    );
  const flags: Flags = { ...before, ...given(own.map((option) => [option.name(), option])) };
  return { params: { ...flags.input, ...given(params) }, flags };
}

async function action(name: string, words: string[], before: Flags): Promise<void> {
  const state = new SkillsState();
  const { project } = state;
  const skill = state.get(name);
  const drift = generatedProblems(skill).find(({ severity }) => severity === 'error');
  if (drift) throw fromProblem(drift);

  const runner = createSkillRunner({ project, dependency: (other) => state.get(other) });
  try {
    const { params, flags } = parseCall(skill, await runner.describe(skill), words, before);
    const models = openModels(project, { model: flags.model, purpose: 'work', onNotice: note });
    const result = await runner.run(skill, params, {
      state: flags.state,
      timeout: flags.timeout,
      models: models.get,
      signal: interruptSignal(),
      onLog: (text) => note(text.replace(/\n$/, '')),
    });
    const { error } = result;
    if (error && (error.incomplete || REFUSED_INPUT.has(error.code))) throw error;
    if (error) {
      note(formatProblem(toProblem(error)));
      process.exitCode = EXIT.failed;
    }
    const outcome = result.error
      ? { status: 'failed', error: toProblem(result.error) }
      : { status: 'passed', output: result.output };
    if (flags.json) printJson({ version: 1, ...outcome, state: result.state, usage: models.usage() });
    else if (!result.error) print(result.output);
  } finally {
    runner.close();
  }
}

export function define(command: Command): void {
  command
    .argument('<skill>')
    .argument('[flags...]', "the skill's parameters; see edd run <skill> --help")
    .passThroughOptions()
    .action(action);
  for (const option of ownOptions()) command.addOption(option);
}
