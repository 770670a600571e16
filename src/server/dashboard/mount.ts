import { basename } from 'node:path';
import type { Hono } from 'hono';
import { loadProject, type Project } from '../../core/project.ts';
import { chosenModelId } from '../../models/ids.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { sendJson } from '../failure.ts';
import type { ServerEnv } from '../request.ts';
import { authoringRoutes } from './authoring-routes.ts';
import { evalRoutes } from './eval-routes.ts';
import { jobRoutes } from './job-routes.ts';
import { createJobs } from './jobs.ts';
import { pageRoutes } from './page-routes.ts';
import { skillRoutes } from './skill-routes.ts';
import type { ProjectInfo } from './wire.ts';

/** Adds the dashboard and its routes to the server. Returns what cancels its work. */
export function mountDashboard(app: Hono<ServerEnv>, runtime: Runtime): () => Promise<void> {
  const { root, env } = runtime.project;
  // Read afresh for each request, since the user is editing it.
  const project = (): Project => loadProject(root, env.shell);
  const jobs = createJobs(runtime.report);
  app.get('/api/project', (c) =>
    sendJson(c, {
      name: basename(root),
      model: chosenModelId(project()),
      job: jobs.latest(),
    } satisfies ProjectInfo),
  );
  app.route('/api', skillRoutes(project));
  app.route('/api', evalRoutes(runtime.project));
  app.route('/api', jobRoutes(project, jobs));
  app.route('/api', authoringRoutes(project, runtime.roster));
  app.route('/', pageRoutes());
  return jobs.cancel;
}
