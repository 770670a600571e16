/** The kinds of member agent that edd brings. */
export const AgentType = {
  PLAIN: 'plain',
  WEB_SEARCH: 'web_search',
  CODE_EXECUTION: 'code_execution',
} as const;
export type AgentType = (typeof AgentType)[keyof typeof AgentType];
