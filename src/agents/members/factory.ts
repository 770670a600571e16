import { EddError } from '../../core/errors.ts';
import { didYouMean } from '../../core/text.ts';
import { AgentType } from './agent-type.ts';
import type { BaseMemberAgent } from './base.ts';
import { CodeExecutionMemberAgent, PlainMemberAgent, WebSearchMemberAgent } from './built-in.ts';
import type { MemberAgentConfig } from './config.ts';
import { isMemberAgentClass, type MemberAgentClass, PluginMemberAgent } from './plugin.ts';

const classes = new Map<string, MemberAgentClass>([
  [AgentType.PLAIN, PlainMemberAgent],
  [AgentType.WEB_SEARCH, WebSearchMemberAgent],
  [AgentType.CODE_EXECUTION, CodeExecutionMemberAgent],
]);

/**
 * Makes the agent that a config describes: a built-in type, a registered one, or a plugin.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { MemberAgentConfig, MemberAgentFactory, PlainMemberAgent } from 'edd-agent-tools';
 *
 * class Reviewer extends PlainMemberAgent {}
 * MemberAgentFactory.registerAgent('reviewer', Reviewer);
 * const config = new MemberAgentConfig({ name: 'strict', type: 'reviewer', instructions: 'Find faults.' });
 * assert.ok(MemberAgentFactory.createAgent(config) instanceof Reviewer);
 * ```
 */
export const MemberAgentFactory = {
  /** A plugin wins over the type. Its code runs in this process, from its first `initialize` or `execute`. */
  createAgent(config: MemberAgentConfig): BaseMemberAgent {
    if (config.plugin) return new PluginMemberAgent(config, config.plugin);
    const AgentClass = classes.get(config.type);
    if (AgentClass) return new AgentClass(config);
    throw new EddError('UNKNOWN_AGENT_TYPE', `There is no agent type "${config.type}".`, {
      hint: `${didYouMean(config.type, classes.keys())} Add your own with MemberAgentFactory.registerAgent.`,
    });
  },

  /** A later class for a type replaces the earlier. */
  registerAgent(type: string, agentClass: MemberAgentClass): void {
    if (!isMemberAgentClass(agentClass))
      throw new EddError('USAGE', `The class for "${type}" must extend BaseMemberAgent.`);
    classes.set(type, agentClass);
  },

  getSupportedTypes(): string[] {
    return [...classes.keys()];
  },
};
