// What edd does for a plugin during a turn.
import { agentCatalogue } from '../../agents/agent-skills.ts';
import type { AgentParts } from '../../agents/assemble.ts';
import type { AgentDefinition } from '../../agents/definition.ts';
import { recorded, type Tool } from '../../agents/loop.ts';
import { skillTools } from '../../agents/skill-tools.ts';
import { EddError, messageOf } from '../../core/errors.ts';
import type { Json, JsonObject } from '../../core/json.ts';
import { didYouMean } from '../../core/text.ts';
import type { ModelSource, ToolCall } from '../../models/model.ts';
import { modelService, type Services } from '../../skills/host/connection.ts';
import type { Turn } from '../turn.ts';

export async function pluginServices(
  definition: AgentDefinition,
  { state: skills, runner, extraTools = [] }: AgentParts,
): Promise<(turn: Turn) => Services> {
  const catalogue = skills && runner ? await agentCatalogue(definition, skills, runner) : [];

  return (turn) => {
    const { record, signal, intercept } = turn;
    const models: ModelSource = (id) => recorded(turn.models(id ?? definition.config.model), record);
    let state = turn.state;

    function toolNamed(name: string): Tool {
      const skillsAsTools = skillTools(catalogue, async (listing, args) => {
        const result = await runner?.run(listing.skill, args, { state, signal, models });
        if (!result || result.error) throw result?.error;
        state = result.state;
        return result.output;
      });
      const tools = [...skillsAsTools, ...extraTools];
      const found = tools.find((tool) => tool.name === name);
      if (found) return found;
      const hint = didYouMean(
        name,
        tools.map((tool) => tool.name),
      );
      throw new EddError('UNKNOWN_TOOL', `The agent has no skill or tool named "${name}".`, { hint });
    }

    async function callTool(name: string, args: JsonObject): Promise<string> {
      const start = performance.now();
      const note = (result: string, ok: boolean): void =>
        record({
          type: 'tool_result',
          name,
          args,
          result,
          ok,
          duration_ms: Math.round(performance.now() - start),
        });
      try {
        signal.throwIfAborted();
        const tool = toolNamed(name);
        const listing = catalogue.find((known) => known.name === name);
        const result = intercept?.(name, args, listing) ?? (await tool.run(args, signal));
        note(result, true);
        return result;
      } catch (error) {
        note(messageOf(error), false);
        throw error;
      }
    }

    return {
      ...modelService(models, signal),
      tool: ({ name, args }: ToolCall) => callTool(name, args),
      read: (after: number) => turn.log.read(after),
      append: (event: { type: string; data: Json }) => turn.append(event),
      write: async (value: Json) => void (await turn.append({ type: 'output.message', data: { value } })),
    };
  };
}
