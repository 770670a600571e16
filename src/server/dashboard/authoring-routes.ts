// Where agents come from, the New Agent chat and files written by hand, and making a run an eval case.
import { Hono } from 'hono';
import * as z from 'zod';
import { findAgentDefinitions } from '../../agents/definition.ts';
import type { Project } from '../../core/project.ts';
import { openModels } from '../../models/open.ts';
import type { Roster } from '../../runtime/roster.ts';
import { SkillsState } from '../../skills/state.ts';
import { sendJson } from '../failure.ts';
import { readBody, type ServerEnv } from '../request.ts';
import { hangUpSignal } from './hang-up.ts';

const Turn = z.strictObject({ message: z.string(), chat: z.string().optional() });
const Deploy = z.strictObject({ revision: z.string() });

export function authoringRoutes(project: () => Project, roster: Roster): Hono<ServerEnv> {
  return new Hono<ServerEnv>()
    .get('/unstarted-agents', (c) => {
      const hosted = new Set([...roster.agents.values()].map(({ source }) => source.definition.file));
      const added = findAgentDefinitions(project()).definitions.filter(({ file }) => !hosted.has(file));
      return sendJson(c, { names: added.map(({ name }) => name) });
    })
    .post('/agents/:agent/runs/:id/harvest', async (c) => {
      const { name: agent, history } = roster.get(c.req.param('agent'));
      const { harvestRuns } = await import('../../authoring/harvest.ts');
      return sendJson(c, await harvestRuns({ project: project(), agent, history, ids: [c.req.param('id')] }));
    })
    .get('/chats/:id', async (c) => {
      const { openAgentChat } = await import('../../authoring/agent-chat.ts');
      return sendJson(c, await openAgentChat(project(), c.req.param('id')));
    })
    .post('/chats', async (c) => {
      const turn = await readBody(c, Turn);
      const { proposeAgent } = await import('../../authoring/agent-proposal.ts');
      const state = new SkillsState(project());
      const models = openModels(state.project, { purpose: 'work' });
      return sendJson(c, await proposeAgent({ ...turn, state, models, signal: hangUpSignal(c) }));
    })
    .post('/chats/:id/deploy', async (c) => {
      const { revision } = await readBody(c, Deploy);
      const { saveProposal } = await import('../../authoring/agent-chat.ts');
      const { name } = await saveProposal(new SkillsState(project()), c.req.param('id'), revision);
      return sendJson(c, await (await roster.restart(name)).detail());
    });
}
