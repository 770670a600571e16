import { permittedSkill } from '../agents/agent-skills.ts';
import type { Listing } from '../agents/catalogue.ts';
import { getAgentDefinition, withModel } from '../agents/definition.ts';
import type { Tool } from '../agents/loop.ts';
import { skillResourceTools } from '../agents/workspace/resource-tools.ts';
import { memoize } from '../core/collections.ts';
import { EddError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import type { TimelineStep } from '../core/timeline.ts';
import type { Evaluator } from '../evals/evaluator.ts';
import { mockResult, requireMock } from '../evals/mocks.ts';
import type { CaseContext, Conversation, Target, TurnOutcome } from '../evals/target.ts';
import type { ConversationCase } from '../evalsets/case.ts';
import { OFFLINE } from '../models/ids.ts';
import { snapshotSkill } from '../skills/snapshot.ts';
import { type GuardedTool, guardedTool } from './connectors/guarded-tools.ts';
import { type OpenAgent, openAgent } from './open-agent.ts';

export interface OpenedTarget {
  target: Target;
  /** Settings that this model's provider cannot honour. */
  warnings: string[];
  close(): Promise<void>;
}

/** The evaluator records these itself. */
const FRAME = new Set<TimelineStep['type']>(['user_message', 'run_end']);

function activityOf(steps: readonly TimelineStep[]): Pick<TurnOutcome, 'calls' | 'intermediate'> {
  return {
    calls: steps.flatMap((step) =>
      step.type === 'tool_result' ? { name: step.name, args: step.args, result: step.result } : [],
    ),
    intermediate: steps.flatMap((step) =>
      step.type === 'llm_call' && step.calls.length > 0 && step.text ? step.text : [],
    ),
  };
}

function startCase(
  agent: OpenAgent,
  guarded: readonly GuardedTool[],
  { mocks, state, workspace }: ConversationCase,
  { models, record, signal }: CaseContext,
): Conversation {
  if (workspace) {
    const message = 'This case needs a folder to work in, and an agent has none.';
    throw new EddError('WORKSPACE_UNSUPPORTED', message, {
      incomplete: true,
      hint: 'Run it without --agent.',
    });
  }
  let steps: TimelineStep[] = [];
  /** A plugin may catch the error and carry on, but the case has no verdict all the same. */
  let unmocked: unknown;

  function intercept(name: string, args: JsonObject, listing?: Listing): string | undefined {
    const connectorTool = guarded.find((tool) => tool.name === name);
    connectorTool?.admit(args);
    const harmless = listing ? listing.metadata?.sideEffects === false : !connectorTool;
    try {
      return harmless ? mockResult(mocks, name, args) : requireMock(mocks, name, args);
    } catch (error) {
      unmocked ??= error;
      throw error;
    }
  }

  const conversation = agent.converse({
    models,
    signal,
    state,
    intercept,
    record(step) {
      steps.push(step);
      if (!FRAME.has(step.type)) record(step);
    },
  });
  return {
    async send(prompt) {
      steps = [];
      const { text } = await conversation.send(prompt).catch((error: unknown) => {
        throw unmocked ?? error;
      });
      if (unmocked) throw unmocked;
      return { prompt, reply: text, ...activityOf(steps) };
    },
    end: async () => ({
      state: conversation.state(),
      agent: agent.brief && { instructions: agent.brief.system, tools: agent.brief.tools },
    }),
  };
}

/**
 * The project's agent of this name, to run conversation cases against. It needs no connector and reaches
 * none: those tools keep their limits and replay the case's mocks. `model`, for an explicit `--model`, takes
 * the place of the model that the agent's file names.
 */
export async function openAgentTarget(
  name: string,
  evaluator: Evaluator,
  model?: string,
): Promise<OpenedTarget> {
  const { state, runner, models } = evaluator;
  const { project } = state;
  const definition = withModel(getAgentDefinition(project, name), model);
  const skills = definition.skills.map((skill) => permittedSkill(definition, skill, state));
  const guarded = definition.tools.map(guardedTool);
  const extraTools = [
    ...guarded.map((tool): Tool => ({ ...tool, run: async (args) => requireMock([], tool.name, args) })),
    ...skillResourceTools(skills, { snapshotOf: memoize(snapshotSkill) }),
  ];
  const agent = await openAgent(definition, { project, state, runner, models: models.get, extraTools });
  return {
    target: {
      usesModel: !definition.config.plugin,
      model: models.id === OFFLINE ? undefined : models.get(definition.config.model).id,
      start: async (testCase, context) => startCase(agent, guarded, testCase, context),
    },
    warnings: agent.warnings,
    close: agent.close,
  };
}
