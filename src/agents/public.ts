export { AgentType } from './members/agent-type.ts';
export { BaseMemberAgent, type ExecuteOptions } from './members/base.ts';
export { CodeExecutionMemberAgent, PlainMemberAgent, WebSearchMemberAgent } from './members/built-in.ts';
export {
  AgentInstructions,
  CodeExecutionToolConfig,
  MemberAgentConfig,
  type MemberAgentInit,
  MemberAgentLoader,
  PluginMetadata,
  ToolSettings,
  WebSearchToolConfig,
} from './members/config.ts';
export { MemberAgentFactory } from './members/factory.ts';
export { type LogLevel, MemberAgentLogger } from './members/logger.ts';
export { MemberAgentResult, ResultStatus, type UsageInfo } from './members/result.ts';
