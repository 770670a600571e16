export type { SkillContext, SkillMetadata, SkillModule } from './contract.ts';
export { LibraryDocumentationReader } from './documentation.ts';
export type { FunctionTool } from './function-tool.ts';
export { Skill } from './skill.ts';
export type { Standing } from './standing.ts';
export { SkillsState } from './state.ts';
