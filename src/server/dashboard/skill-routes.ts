import { Hono } from 'hono';
import * as z from 'zod';
import { findAgentDefinitions } from '../../agents/definition.ts';
import { EddError } from '../../core/errors.ts';
import type { Project } from '../../core/project.ts';
import { withEvaluator } from '../../evals/evaluator.ts';
import { tryQuery } from '../../evals/try-query.ts';
import { detailOfSkill, overviewOfSkills } from '../../promotion/overview.ts';
import { demote } from '../../promotion/promote.ts';
import { SkillsState } from '../../skills/state.ts';
import { sendJson } from '../failure.ts';
import { readBody, type ServerEnv } from '../request.ts';
import { hangUpSignal } from './hang-up.ts';
import { shownProblem } from './problems.ts';
import { callSkill, describeSkill } from './skill-call.ts';
import { LISTED_RUNS, type SkillList, type SkillPage } from './wire.ts';

const Call = z.strictObject({ input: z.record(z.string(), z.json()) });
const Query = z.strictObject({ query: z.string().regex(/\S/, 'is empty'), mounted: z.boolean().optional() });

function skillPage(state: SkillsState, name: string): SkillPage {
  const detail = detailOfSkill(state, name);
  const users = findAgentDefinitions(state.project).definitions.filter(({ skills }) =>
    skills.includes(detail.name),
  );
  return { ...detail, warnings: detail.warnings.map(shownProblem), agents: users.map((agent) => agent.name) };
}

export function skillRoutes(project: () => Project): Hono<ServerEnv> {
  const read = (): SkillsState => new SkillsState(project());
  return new Hono<ServerEnv>()
    .get('/skills', (c) => {
      const { skills, problems } = overviewOfSkills(read(), LISTED_RUNS);
      return sendJson(c, { skills, problems: problems.map(shownProblem) } satisfies SkillList);
    })
    .get('/skills/:name', (c) => sendJson(c, skillPage(read(), c.req.param('name'))))
    .get('/skills/:name/interface', async (c) =>
      sendJson(c, await describeSkill(read(), c.req.param('name'))),
    )
    .post('/skills/:name/call', async (c) => {
      const { input } = await readBody(c, Call);
      return sendJson(c, await callSkill(read(), c.req.param('name'), input, hangUpSignal(c)));
    })
    .post('/skills/:name/demote', async (c) =>
      sendJson(c, { demoted: await demote(c.req.param('name'), { state: read() }) }),
    )
    .post('/query', async (c) => {
      const { query, mounted } = await readBody(c, Query);
      const state = read();
      const skills = mounted ? state.mounted() : state.list();
      if (skills.length === 0)
        throw new EddError('NO_SKILLS', 'There is no skill for the model to choose from.', {
          hint: mounted ? 'Promote one, or try the query among all skills.' : 'Start with: edd init',
        });
      return sendJson(
        c,
        await withEvaluator(state, {}, (evaluator) => tryQuery(evaluator, skills, query, hangUpSignal(c))),
      );
    });
}
