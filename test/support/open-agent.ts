import { onTestFinished } from 'vitest';
import { findAgentDefinitions } from '../../src/agents/definition.ts';
import { loadProject } from '../../src/core/project.ts';
import { openModels } from '../../src/models/open.ts';
import { openAgent } from '../../src/runtime/open-agent.ts';
import { type Files, tempProject } from './project.ts';

/** The one agent of a throwaway project, closed when the test ends. */
export async function openOnlyAgent(files: Files, env = {}) {
  const project = loadProject(tempProject(files).root, env);
  const [definition] = findAgentDefinitions(project).definitions;
  const agent = await openAgent(definition, {
    project,
    models: openModels(project, { purpose: 'work' }).get,
  });
  onTestFinished(agent.close);
  return agent;
}
