import { EddError, isEddError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { didYouMean, truncate } from '../core/text.ts';
import type { Recorder } from '../core/timeline.ts';
import { addUsage, NO_USAGE, type Usage } from '../core/usage.ts';
import { chargeFor } from '../models/failure.ts';
import type {
  Message,
  Model,
  ModelReply,
  ModelRequest,
  ToolCall,
  ToolDeclaration,
  ToolResult,
} from '../models/model.ts';

export interface Tool extends ToolDeclaration {
  /** An `EddError` goes back to the model as the result, unless it is `incomplete`, which ends the turn. */
  run(args: JsonObject, signal: AbortSignal): Promise<string>;
}

export interface TurnOptions extends Omit<ModelRequest, 'tools'> {
  model: Model;
  tools: readonly Tool[];
  record: Recorder;
  signal: AbortSignal;
  /** Model requests that the turn may make. */
  maxSteps?: number;
}

export interface TurnResult {
  reply: string;
  /** What the turn adds to the conversation, ending with the reply. */
  messages: Message[];
  results: ToolResult[];
  /** What the model said between tool calls. */
  intermediate: string[];
  sources: NonNullable<ModelReply['sources']>;
  usage: Usage;
}

const DEFAULT_MAX_STEPS = 25;

/** A large catalogue makes a long prompt, which every case and run would otherwise store. */
const MAX_RECORDED_PROMPT = 4000;

/** As much of a system prompt as a timeline keeps. */
export function recordedPrompt(system: string): string {
  return truncate(system, MAX_RECORDED_PROMPT);
}

function since(start: number): number {
  return Math.round(performance.now() - start);
}

/** A model whose replies are put on a timeline. */
export function recorded(model: Model, record: Recorder): Model {
  return {
    id: model.id,
    async generate(request, options) {
      const start = performance.now();
      const note = (name: string, usage: Usage, text = '', calls: ToolCall[] = []): void =>
        record({
          type: 'llm_call',
          model: name,
          usage,
          duration_ms: since(start),
          text,
          calls: calls.map(({ name, args }) => ({ name, args })),
        });
      try {
        const reply = await model.generate(request, options);
        note(reply.modelVersion, reply.usage, reply.message.text, reply.message.calls);
        return reply;
      } catch (error) {
        const charge = chargeFor(error);
        if (charge) note(model.id, charge);
        throw error;
      }
    },
  };
}

async function runTool(call: ToolCall, { tools, record, signal }: TurnOptions): Promise<ToolResult> {
  const start = performance.now();
  let result: ToolResult;
  try {
    const tool = tools.find(({ name }) => name === call.name);
    if (!tool) {
      const hint = didYouMean(
        call.name,
        tools.map(({ name }) => name),
      );
      throw new EddError('UNKNOWN_TOOL', `There is no tool named "${call.name}".`, { hint });
    }
    result = { call, text: await tool.run(call.args, signal), ok: true };
  } catch (error) {
    if (!isEddError(error) || error.incomplete) throw error;
    result = { call, text: [error.message, error.hint].filter(Boolean).join(' '), ok: false };
  }
  record({
    type: 'tool_result',
    name: call.name,
    args: call.args,
    result: result.text,
    ok: result.ok,
    duration_ms: since(start),
  });
  return result;
}

/** The one tool-calling loop: asks the model and answers its calls until it replies in words. */
export async function runTurn(options: TurnOptions): Promise<TurnResult> {
  const { model, tools, record, signal, maxSteps = DEFAULT_MAX_STEPS, ...request } = options;
  const declarations = tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
  const turn: TurnResult = {
    reply: '',
    messages: [],
    results: [],
    intermediate: [],
    sources: [],
    usage: NO_USAGE,
  };

  for (let step = 0; step < maxSteps; step++) {
    const messages = [...request.messages, ...turn.messages];
    const reply = await recorded(model, record).generate(
      { ...request, messages, tools: declarations },
      { signal },
    );
    const { message, usage, sources = [] } = reply;
    turn.messages.push(message);
    turn.sources.push(...sources);
    turn.usage = addUsage(turn.usage, usage);
    if (message.calls.length === 0) {
      record({ type: 'response', text: message.text });
      return { ...turn, reply: message.text };
    }
    if (message.text) turn.intermediate.push(message.text);
    // In order, since calls share state and files.
    const results: ToolResult[] = [];
    for (const call of message.calls) results.push(await runTool(call, options));
    turn.results.push(...results);
    turn.messages.push({ role: 'tool', results });
  }
  throw new EddError('TOO_MANY_STEPS', `The agent was still calling tools after ${maxSteps} model requests.`);
}
