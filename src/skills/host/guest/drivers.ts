import { pathToFileURL } from 'node:url';
import { EddError, messageOf } from '../../../core/errors.ts';
import type { JsonObject } from '../../../core/json.ts';
import { describeSkill, invokeSkill, type SkillCode } from '../../invoke.ts';
import { type Driver, toWire, type WireError } from '../protocol.ts';

export interface SkillCall {
  code: SkillCode;
  params: JsonObject;
  state: JsonObject;
}

/** The state comes back even when the skill threw, since a case may check both. */
export type SkillReturn = { state: JsonObject } & (
  | { output: string; error?: undefined }
  | { error: WireError }
);

export interface FunctionCall {
  module: string;
  name: string;
  argument: unknown;
}

/** A thread could carry more than JSON, but a process cannot, and the two must agree. */
function asJson<T>(value: T, what: string): T {
  try {
    return JSON.parse(JSON.stringify(value) ?? 'null');
  } catch (error) {
    throw new EddError('SKILL_CONTRACT', `${what} must be plain JSON: ${messageOf(error)}`);
  }
}

const describe: Driver<SkillCode> = async (code) => asJson(await describeSkill(code), 'SKILL_METADATA');

const skill: Driver<SkillCall> = async ({ code, params, state }, link): Promise<SkillReturn> => {
  const invocation = {
    state,
    get signal(): AbortSignal {
      return link.signal;
    },
    dependency: (name: string) => link.ask<SkillCode>('dependency', name),
  };
  const settled = await invokeSkill(code, params, invocation).then(
    (output) => ({ output }),
    (error: unknown) => ({ error: toWire(error) }),
  );
  return { ...settled, state: asJson(invocation.state, 'context.state') };
};

const userFunction: Driver<FunctionCall> = async ({ module, name, argument }) => {
  const exported: unknown = (await import(pathToFileURL(module).href))[name];
  if (typeof exported !== 'function') {
    throw new EddError('NO_SUCH_EXPORT', `The module exports no function named "${name}".`);
  }
  return asJson(await exported(argument), 'The result');
};

export const DRIVERS: Record<string, Driver> = { describe, skill, function: userFunction };
