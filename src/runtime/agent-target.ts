import { assembleAgent } from '../agents/assemble.ts';
import { getAgentDefinition, withModel } from '../agents/definition.ts';
import type { Tool } from '../agents/loop.ts';
import { agentTarget } from '../evals/agent-target.ts';
import type { Evaluator } from '../evals/evaluator.ts';
import { requireMock } from '../evals/mocks.ts';
import type { Target } from '../evals/target.ts';
import { guardedTool } from './connectors/guarded-tools.ts';

export interface OpenedTarget {
  target: Target;
  /** The id of the model that answers: the agent's own, if its file names one. */
  model: string;
  /** Settings that this model's provider cannot honour. */
  warnings: string[];
  close(): Promise<void>;
}

/**
 * The project's agent of this name, to run conversation cases against. It needs no connector and reaches
 * none. `model`, for an explicit `--model`, takes the place of the model that the agent's file names.
 */
export async function openAgentTarget(
  name: string,
  evaluator: Evaluator,
  model?: string,
): Promise<OpenedTarget> {
  const { state, runner, models } = evaluator;
  const definition = withModel(getAgentDefinition(state.project, name), model);
  const guarded = definition.tools.map(guardedTool);
  const extraTools = guarded.map(
    (tool): Tool => ({ ...tool, run: async (args) => requireMock([], tool.name, args) }),
  );
  const agent = await assembleAgent(definition, { state, runner, models: models.get, extraTools });
  const target = agentTarget(agent, new Map(guarded.map((tool) => [tool.name, tool.admit])));
  return { target, model: agent.model, warnings: agent.warnings, close: async () => {} };
}
