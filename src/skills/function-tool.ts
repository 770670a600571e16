import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { describeSkill, invokeSkill, type SkillCode } from './invoke.ts';
import { compileSkill } from './runner.ts';
import type { Skill } from './skill.ts';
import { SkillsState } from './state.ts';

type State = Record<string, unknown>;

/** ADK's session state, which records changes only through `set`. */
interface SessionState {
  toRecord(): State;
  set(key: string, value: unknown): void;
}

interface Declaration {
  name: string;
  description: string;
  parametersJsonSchema: JsonObject;
}

interface Call {
  id?: string;
  name?: string;
  args?: Record<string, unknown>;
}

/**
 * A skill as a tool for your own agent. It is at once a Gemini function declaration, a callable tool of
 * `@google/genai`, and the options of `@google/adk`'s `FunctionTool`.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { Skill } from 'edd-agent-tools';
 *
 * const tool = await new Skill('skills/slugify').toFunctionTool();
 * assert.equal(await tool.execute({ text: 'Hello World' }), 'hello-world');
 * ```
 */
export interface FunctionTool extends Declaration {
  /** The same schema, where ADK looks for it. It is not enumerable, because Gemini refuses to be sent both. */
  readonly parameters: object;
  /** Validates the arguments and calls the skill. ADK's tool context serves as `context`. */
  execute(
    args?: unknown,
    context?: { state?: State | SessionState; signal?: AbortSignal; abortSignal?: AbortSignal },
  ): Promise<string>;
  tool(): Promise<{ functionDeclarations: Declaration[] }>;
  /** Answers the calls that name this skill. An error becomes the response, so that the model can try again. */
  callTool(calls: Call[]): Promise<{ functionResponse: Omit<Call, 'args'> & { response: State } }[]>;
}

/** With this key, `@google/genai` sends `parameters` on as JSON Schema rather than as its own narrower kind. */
const DIALECT = { $schema: 'https://json-schema.org/draft/2020-12/schema' };

function isSessionState(state: State | SessionState): state is SessionState {
  return typeof state.toRecord === 'function';
}

async function withSessionState(
  session: SessionState,
  work: (state: State) => Promise<string>,
): Promise<string> {
  const before = session.toRecord();
  const state = structuredClone(before);
  const output = await work(state);
  for (const key of Object.keys({ ...before, ...state })) {
    // ADK cannot delete a key.
    if (!isDeepStrictEqual(before[key], state[key])) session.set(key, state[key] ?? null);
  }
  return output;
}

export async function createFunctionTool(skill: Skill): Promise<FunctionTool> {
  const code = await compileSkill(skill);
  const { metadata, parameters } = await describeSkill(code);
  const declaration = {
    name: skill.name,
    description: metadata.description,
    parametersJsonSchema: parameters,
  };
  const dependency = (name: string): Promise<SkillCode> =>
    compileSkill(new SkillsState(skill.project).get(name));

  const execute: FunctionTool['execute'] = (args = {}, { state = {}, signal, abortSignal } = {}) => {
    const invocation = { dependency, signal: signal ?? abortSignal ?? new AbortController().signal };
    const invoke = (plain: State): Promise<string> =>
      invokeSkill(code, args as JsonObject, { ...invocation, state: plain });
    return isSessionState(state) ? withSessionState(state, invoke) : invoke(state);
  };

  const tool: FunctionTool = {
    ...declaration,
    parameters: { ...DIALECT, ...parameters },
    execute,
    tool: async () => ({ functionDeclarations: [{ ...declaration }] }),
    async callTool(calls) {
      const parts = [];
      for (const { id, name, args } of calls.filter((call) => call.name === skill.name)) {
        const response = await execute(args).then(
          (output) => ({ output }),
          (error: unknown) => ({ error: messageOf(error) }),
        );
        parts.push({ functionResponse: { id, name, response } });
      }
      return parts;
    },
  };
  return Object.defineProperty(tool, 'parameters', { enumerable: false });
}
