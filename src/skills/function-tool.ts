import type { JsonObject } from '../core/json.ts';
import { describeSkill, invokeSkill } from './invoke.ts';
import { compileSkill } from './runner.ts';
import type { Skill } from './skill.ts';
import { SkillsState } from './state.ts';

/** A skill in the shape of a Gemini function declaration, with the means to answer its calls. */
export interface FunctionTool {
  name: string;
  description: string;
  parametersJsonSchema: JsonObject;
  execute(
    args?: unknown,
    context?: { state?: Record<string, unknown>; signal?: AbortSignal },
  ): Promise<string>;
}

export async function createFunctionTool(skill: Skill): Promise<FunctionTool> {
  const code = await compileSkill(skill);
  const { metadata, parameters } = await describeSkill(code);
  return {
    name: skill.name,
    description: metadata.description,
    parametersJsonSchema: parameters,
    execute: (args = {}, { state = {}, signal = new AbortController().signal } = {}) =>
      invokeSkill(code, args as JsonObject, {
        state,
        signal,
        dependency: (name) => compileSkill(new SkillsState(skill.project).get(name)),
      }),
  };
}
