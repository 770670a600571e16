import { EddError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import type { Recorder } from '../core/timeline.ts';
import { addUsage, NO_USAGE } from '../core/usage.ts';
import { type Message, type ModelSource, type ToolDeclaration, userMessage } from '../models/model.ts';
import type { SkillRunner } from '../skills/runner.ts';
import type { SkillsState } from '../skills/state.ts';
import { agentCatalogue, type SkillNeeds } from './agent-skills.ts';
import { declareCatalogue, type Listing, systemPrompt } from './catalogue.ts';
import { recorded, recordedPrompt, runTurn, type Tool, type TurnResult } from './loop.ts';
import { DEFAULT_MAX_RESULTS, requestSettings, unhonouredSettings } from './members/provider-settings.ts';
import type { MemberAgentSettings } from './members/settings.ts';
import { type CallSkill, skillTools } from './skill-tools.ts';

export interface AgentParts {
  /** An agent that names no skill needs neither this nor `runner`. */
  state?: SkillsState;
  runner?: SkillRunner;
  /** Open them with `agentModelOptions(config)`, or the agent's `timeout_seconds` and `max_retries` do not hold. */
  models: ModelSource;
  /** Such as those of `connectorTools`. */
  extraTools?: readonly Tool[];
}

export interface AgentRequest {
  /** The `messages` of the earlier turns. */
  history: readonly Message[];
  message: string;
  /** The skills' `context.state`. */
  state: JsonObject;
  record: Recorder;
  signal: AbortSignal;
  /** In place of those that the agent was assembled with. */
  models?: ModelSource;
  /** Gives a result in place of a call of a function skill or an extra tool, or undefined to let it run. */
  intercept?(name: string, args: JsonObject, listing?: Listing): string | undefined;
}

/** `messages` starts with the user's message, and `usage` includes the requests that skills made. */
export type AgentReply = TurnResult & { state: JsonObject };

export interface AssembledAgent {
  /** The id of the model that answers. */
  model: string;
  system: string;
  tools: ToolDeclaration[];
  /** Settings that the model's provider cannot honour. Show them to the user. */
  warnings: string[];
  /** Records each step from `bundle_loaded` to `response`; `trigger`, `user_message` and `run_end` are the caller's. */
  respond(request: AgentRequest): Promise<AgentReply>;
}

/** Checks an agent's skills and settings, and does all that can be done once for all its turns. */
export async function assembleAgent(
  definition: SkillNeeds & { config: MemberAgentSettings },
  { state: skillsState, runner, models: ownModels, extraTools = [] }: AgentParts,
): Promise<AssembledAgent> {
  const { config, file } = definition;
  const model = ownModels(config.model).id;
  const warnings = unhonouredSettings(config, model, file);
  const catalogue =
    definition.skills.length > 0
      ? await agentCatalogue(definition, skillsState as SkillsState, runner as SkillRunner)
      : [];
  const system = systemPrompt(catalogue, config.instructions?.text);
  const declared = [...declareCatalogue(catalogue), ...extraTools];
  const names = declared.map(({ name }) => name);
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice) {
    const message = `${definition.name} has a skill named ${twice}, which is also the name of one of its tools.`;
    throw new EddError('TOOL_NAME_TAKEN', message, { file, hint: 'Rename the skill.' });
  }
  const skills = catalogue.map(({ name }) => name);
  const prompt = recordedPrompt(system);
  const settings = requestSettings(config, model);
  const maxSources = config.toolSettings?.webSearch?.maxResults ?? DEFAULT_MAX_RESULTS;

  async function respond(request: AgentRequest): Promise<AgentReply> {
    const { history, record, signal, models = ownModels, intercept } = request;
    let { state } = request;
    let skillUsage = NO_USAGE;
    const recordSkill: Recorder = (step) => {
      if (step.type === 'llm_call') skillUsage = addUsage(skillUsage, step.usage);
      record(step);
    };
    const callSkill: CallSkill = async (listing, args) => {
      const given = intercept?.(listing.name, args, listing);
      if (given !== undefined) return given;
      const result = await (runner as SkillRunner).run(listing.skill, args, {
        state,
        signal,
        models: (id) => recorded(models(id ?? config.model), recordSkill),
        onLog: (text) => record({ type: 'log', text }),
      });
      state = result.state;
      if (result.error) throw result.error;
      return result.output;
    };
    const others = extraTools.map(
      (tool): Tool => ({
        ...tool,
        run: async (args) => intercept?.(tool.name, args) ?? tool.run(args, signal),
      }),
    );

    record({ type: 'bundle_loaded', skills });
    record({ type: 'context_loaded', messages: history.length });
    record({ type: 'tools_resolved', tools: names });
    record({ type: 'system_init', prompt });
    const asked = userMessage(request.message);
    const turn = await runTurn({
      ...settings,
      model: models(config.model),
      system,
      messages: [...history, asked],
      tools: [...skillTools(catalogue, callSkill), ...others],
      record,
      signal,
    });
    return {
      ...turn,
      messages: [asked, ...turn.messages],
      sources: [...new Map(turn.sources.map((page) => [page.url, page])).values()].slice(0, maxSources),
      usage: addUsage(turn.usage, skillUsage),
      state,
    };
  }

  const tools = declared.map(({ name, description, parameters }) => ({ name, description, parameters }));
  return { model, system, tools, warnings, respond };
}
