import { type Listing, systemPrompt } from '../agents/catalogue.ts';
import type { Tool } from '../agents/loop.ts';
import { ADK_NAMES, hasResources, skillResourceTools } from '../agents/workspace/resource-tools.ts';
import { openWorkspace, type Workspace } from '../agents/workspace/workspace.ts';
import { workspaceTools } from '../agents/workspace/workspace-tools.ts';
import { memoize } from '../core/collections.ts';
import type { Project } from '../core/project.ts';
import { renderPrompt } from '../core/templates.ts';
import type { ConversationCase } from '../evalsets/case.ts';
import type { Skill } from '../skills/skill.ts';
import { snapshotSkill } from '../skills/snapshot.ts';

/** What the agent of one case is told and given. */
export interface Setting {
  system: string;
  catalogue: readonly Listing[];
  /** Besides the catalogue's own. */
  tools: Tool[];
  workspace?: Workspace;
  maxSteps?: number;
}

const MAX_NAMED_FILES = 100;
/** Real work on files takes more steps than answering a question. */
const WORKSPACE_STEPS = 50;

/** A case with a workspace gets the skill under test alone; any other meets it among its neighbours. */
export function caseSettings(
  catalogue: readonly Listing[],
  underTest: string | null,
  project: Project,
): (testCase: ConversationCase) => Setting {
  const alone = catalogue.filter(({ name }) => name === underTest);
  const resourceful = alone.map(({ skill }) => skill).find(hasResources);
  const resources = { names: ADK_NAMES, snapshotOf: memoize((skill: Skill) => snapshotSkill(skill)) };
  const skills = resourceful ? catalogue.map(({ skill }) => skill) : [];
  const plain = { system: systemPrompt(catalogue), catalogue, tools: skillResourceTools(skills, resources) };

  return (testCase) => {
    if (!testCase.workspace) return plain;
    const { files } = testCase.workspace;
    const skill = resourceful && {
      path: resources.snapshotOf(resourceful).path,
      // A name is the user's text, and may be no name for a folder.
      at: `.skills/${resourceful.name.replace(/[^\p{L}\p{N}_-]/gu, '-')}`,
    };
    const workspace = openWorkspace(project, { files, skill });
    const instructions = renderPrompt('workspace/instructions', {
      files: files.slice(0, MAX_NAMED_FILES).map(({ to }) => to),
      more: Math.max(0, files.length - MAX_NAMED_FILES),
      skillFolder: skill?.at,
    });
    const tools = [
      ...skillResourceTools(resourceful ? [resourceful] : [], { ...resources, workspace }),
      ...workspaceTools(workspace),
    ];
    const system = systemPrompt(alone, instructions);
    return { system, catalogue: alone, tools, workspace, maxSteps: WORKSPACE_STEPS };
  };
}
