import type { AgentParts } from '../agents/assemble.ts';
import type { AgentDefinition } from '../agents/definition.ts';
import type { Project } from '../core/project.ts';
import { openMemberProgram } from './member-program.ts';
import { openPluginProgram } from './plugin/program.ts';
import type { Program } from './turn.ts';

export type ProgramParts = AgentParts & { project: Project };

/** Rejects when the agent cannot work: a skill that it may not use, a plugin that does not load. */
export function openProgram(definition: AgentDefinition, parts: ProgramParts): Promise<Program> {
  return (definition.config.plugin ? openPluginProgram : openMemberProgram)(definition, parts);
}
