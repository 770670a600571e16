import { Hono } from 'hono';
import { EddError } from '../../core/errors.ts';
import type { Project } from '../../core/project.ts';
import { sleep } from '../../models/abort.ts';
import { SkillsState } from '../../skills/state.ts';
import { sendJson } from '../failure.ts';
import { readBody, type ServerEnv } from '../request.ts';
import { requireRoomToWatch, type SseSource, sendEvents } from '../sse.ts';
import { JobRequest, type Jobs } from './jobs.ts';
import type { Job } from './wire.ts';

const LOOK_MS = 100;

/** The whole job each time that it has changed, until it has ended. */
function changesOf(job: Job): SseSource<Job> {
  let sent = '';
  let ended = false;
  return {
    async next() {
      while (!ended && JSON.stringify(job) === sent) await sleep(LOOK_MS);
      if (ended) return undefined;
      sent = JSON.stringify(job);
      ended = job.status !== 'running';
      return [job];
    },
    close() {
      ended = true;
    },
  };
}

export function jobRoutes(project: () => Project, jobs: Jobs): Hono<ServerEnv> {
  function latest(): Job {
    const job = jobs.latest();
    if (job) return job;
    throw new EddError('NOT_FOUND', 'No eval or promotion has been started on this server.');
  }
  return new Hono<ServerEnv>()
    .post('/job', async (c) => {
      const wanted = await readBody(c, JobRequest);
      return sendJson(c, jobs.start(new SkillsState(project()), wanted), 202);
    })
    .get('/job/events', (c) => {
      requireRoomToWatch();
      return sendEvents(c, changesOf(latest()), (data) => ({ data }));
    })
    .delete('/job', async (c) => {
      const job = latest();
      await jobs.cancel();
      return sendJson(c, job);
    });
}
