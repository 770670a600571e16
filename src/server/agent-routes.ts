import { Hono } from 'hono';
import * as z from 'zod';
import { projectConnectors } from '../authoring/project-connectors.ts';
import { EddError, fromProblem } from '../core/errors.ts';
import { loadProject, type Project } from '../core/project.ts';
import { toFailure } from '../runtime/events.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { ConnectorList } from '../runtime/wire.ts';
import { sendJson } from './failure.ts';
import { readBody, type ServerEnv } from './request.ts';

const Deploy = z.strictObject({ toml: z.string(), replace: z.boolean().optional() });
const Edit = z.strictObject({ name: z.string().optional(), description: z.string().max(10_000).optional() });

function listConnectors(project: Project): ConnectorList {
  const connectors = projectConnectors(project).map(({ name, connector, problem }) => ({
    name,
    kind: connector?.kind ?? null,
    problem: problem ? toFailure(fromProblem(problem)) : null,
  }));
  return { connectors };
}

export function agentRoutes({ roster, project }: Runtime): Hono<ServerEnv> {
  return new Hono<ServerEnv>()
    .get('/connectors', (c) => sendJson(c, listConnectors(loadProject(project.root, project.env.shell))))
    .get('/agents', async (c) => sendJson(c, await roster.list()))
    .post('/agents', async (c) => {
      const { toml, replace } = await readBody(c, Deploy);
      return sendJson(c, await (await roster.deploy(toml, { replace })).detail(), 201);
    })
    .get('/agents/:agent', async (c) => sendJson(c, await roster.get(c.req.param('agent')).detail()))
    .patch('/agents/:agent', async (c) => {
      const agent = await roster.edit(c.req.param('agent'), await readBody(c, Edit));
      return sendJson(c, await agent.detail());
    })
    .post('/agents/:agent/stop', async (c) => {
      const agent = roster.get(c.req.param('agent'));
      await agent.stop();
      return sendJson(c, await agent.detail());
    })
    .post('/agents/:agent/restart', async (c) =>
      sendJson(c, await (await roster.restart(c.req.param('agent'))).detail()),
    )
    .delete('/agents/:agent', async (c) => {
      const { name } = roster.get(c.req.param('agent'));
      if (c.req.query('confirm') !== name) {
        throw new EddError(
          'CONFIRMATION_NEEDED',
          `This deletes the file and all the history of ${name}, for good.`,
          {
            hint: `To go ahead, add ?confirm=${name}`,
          },
        );
      }
      await roster.remove(name);
      return sendJson(c, { deleted: name });
    });
}
