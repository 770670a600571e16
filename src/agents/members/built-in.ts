import { AgentType } from './agent-type.ts';
import type { MemberAgentConfig } from './config.ts';
import { ModelMemberAgent } from './model-agent.ts';

/**
 * Answers with a model and the agent's skills. Making one throws `AuthenticationError` if there is no key.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { MemberAgentConfig, PlainMemberAgent } from 'edd-agent-tools';
 *
 * const config = new MemberAgentConfig({ name: 'tutor', type: 'plain', instructions: 'Be brief.' });
 * const result = await new PlainMemberAgent(config).execute('What is a closure?');
 * assert.ok(result.isSuccess());
 * assert.equal(result.usageInfo?.requests, 1);
 * ```
 */
export class PlainMemberAgent extends ModelMemberAgent {
  constructor(config: MemberAgentConfig) {
    super(config, AgentType.PLAIN);
  }
}

/**
 * Also has Gemini's or Anthropic's own web search. A result lists its pages in `metadata.sources`.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { MemberAgentConfig, WebSearchMemberAgent } from 'edd-agent-tools';
 *
 * const config = new MemberAgentConfig({ name: 'scout', type: 'web_search', instructions: 'Cite sources.' });
 * const result = await new WebSearchMemberAgent(config).execute('Which Node release is the newest?');
 * assert.ok(Array.isArray(result.metadata.sources));
 * ```
 */
export class WebSearchMemberAgent extends ModelMemberAgent {
  constructor(config: MemberAgentConfig) {
    super(config, AgentType.WEB_SEARCH);
  }
}

/**
 * Also has Gemini's or Anthropic's own code execution. The code runs at the provider, never on this machine.
 *
 * @example
 * ```ts
 * import assert from 'node:assert';
 * import { CodeExecutionMemberAgent, MemberAgentConfig } from 'edd-agent-tools';
 *
 * const config = new MemberAgentConfig({ name: 'sums', type: 'code_execution', instructions: 'Compute.' });
 * assert.ok((await new CodeExecutionMemberAgent(config).execute('What is 2 to the 64th?')).isSuccess());
 * ```
 */
export class CodeExecutionMemberAgent extends ModelMemberAgent {
  constructor(config: MemberAgentConfig) {
    super(config, AgentType.CODE_EXECUTION);
  }
}
