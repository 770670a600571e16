// Calling a function skill, wherever its code runs: in the host, or in a library user's process.
import { pathToFileURL } from 'node:url';
import { EddError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { nearest } from '../core/text.ts';
import { check, formatPath } from '../core/validate.ts';
import { GeminiClient } from '../models/client.ts';
import { toJsonSchema } from '../models/json-schema.ts';
import { readAsset } from './assets.ts';
import type { SkillContext, SkillInterface, SkillModule } from './contract.ts';
import type { Compiled } from './host/compile.ts';

/** A compiled function skill. */
export interface SkillCode extends Partial<Pick<Compiled, 'spawns' | 'isSealed'>> {
  name: string;
  /** The folder that holds its `assets/`. */
  path: string;
  module: string;
}

export interface Invocation {
  state: Record<string, unknown>;
  signal: AbortSignal;
  dependency(name: string): Promise<SkillCode>;
}

const MAX_OUTPUT_LENGTH = 16 * 2 ** 20;

function brokenContract(what: string): EddError {
  return new EddError('SKILL_CONTRACT', `scripts/index.ts must export ${what}.`);
}

const imported = new Map<string, SkillModule>();

/** Imports a compiled skill and checks its three exports. */
export async function importSkill(module: string): Promise<SkillModule> {
  const known = imported.get(module);
  if (known) return known;
  const exports: Partial<SkillModule> = await import(pathToFileURL(module).href);
  const { SKILL_METADATA: metadata, Input, processMessage } = exports;
  if (typeof metadata?.name !== 'string' || typeof metadata.description !== 'string') {
    throw brokenContract('SKILL_METADATA, with a name and a description');
  }
  if (!Input?.shape || !Input._zod) throw brokenContract('Input, a Zod 4 object');
  if (typeof processMessage !== 'function') throw brokenContract('the function processMessage');
  imported.set(module, exports as SkillModule);
  return exports as SkillModule;
}

export async function describeSkill({ module }: SkillCode): Promise<SkillInterface> {
  const { SKILL_METADATA, Input } = await importSkill(module);
  return { metadata: SKILL_METADATA, parameters: toJsonSchema(Input) };
}

/** Zod drops a key that it does not know, which would hide the misspelling of an optional parameter. */
function refuseMisspelling({ Input }: SkillModule, params: JsonObject): void {
  if (Input.def.catchall && Input.def.catchall._zod.def.type !== 'never') return;
  for (const key of Object.keys(params)) {
    if (Object.hasOwn(Input.shape, key)) continue;
    const meant = nearest(
      key,
      Object.keys(Input.shape).filter((name) => !Object.hasOwn(params, name)),
    );
    if (meant)
      throw new EddError('UNKNOWN_PARAMETER', `Unknown parameter "${key}". Did you mean "${meant}"?`);
  }
}

function createContext(
  code: SkillCode,
  { SKILL_METADATA }: SkillModule,
  invocation: Invocation,
  callers: string[],
): SkillContext {
  return {
    state: invocation.state,
    get signal() {
      return invocation.signal;
    },
    skill: { name: code.name, path: code.path, loadAsset: (name) => readAsset(code.path, name) },
    request: (prompt) => new GeminiClient().request(prompt),
    async call(name, params) {
      if (!SKILL_METADATA.dependencies?.includes(name)) {
        throw new EddError(
          'UNDECLARED_DEPENDENCY',
          `${code.name} calls ${name}, which is not among its dependencies.`,
        );
      }
      const chain = [...callers, code.name];
      if (chain.includes(name)) {
        throw new EddError('DEPENDENCY_CYCLE', `Skills call each other: ${[...chain, name].join(' -> ')}.`);
      }
      return invokeSkill(await invocation.dependency(name), params, invocation, chain);
    },
  };
}

/** Validates `params` against the skill's `Input`, and calls it. */
export async function invokeSkill(
  code: SkillCode,
  params: JsonObject,
  invocation: Invocation,
  callers: string[] = [],
): Promise<string> {
  const skill = await importSkill(code.module);
  refuseMisspelling(skill, params);
  const input = check(skill.Input, params);
  if (!input.ok) {
    const where = input.path.length > 0 ? `${formatPath(input.path)}: ` : '';
    throw new EddError('INVALID_INPUT', `Invalid input: ${where}${input.reason}`);
  }
  const output: unknown = await skill.processMessage(
    input.value,
    createContext(code, skill, invocation, callers),
  );
  if (typeof output !== 'string') {
    throw new EddError(
      'SKILL_CONTRACT',
      `processMessage must return a string, not ${output === null ? 'null' : typeof output}.`,
    );
  }
  if (output.length > MAX_OUTPUT_LENGTH) {
    throw new EddError('SKILL_CONTRACT', 'The result is over the limit of 16 million characters.');
  }
  return output;
}
