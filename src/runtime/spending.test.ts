import { expect, test } from 'vitest';
import { modelServer } from '../../test/support/model-server/vitest.ts';
import { tempProject } from '../../test/support/project.ts';
import { recorded } from '../agents/loop.ts';
import { loadProject } from '../core/project.ts';
import { userMessage } from '../models/model.ts';
import { openModels } from '../models/open.ts';
import { trackSpending } from './spending.ts';

test('a reply that is cut off counts towards the daily cap, and shows on the timeline', async () => {
  const server = await modelServer({
    respond: () => ({ fault: 'max_tokens', usage: { input: 1_000_000, output: 0 } }),
  });
  const models = openModels(loadProject(tempProject().root, server.env), { purpose: 'work' });
  const [spending, steps] = [trackSpending(1), []];
  const model = recorded(spending.metered(models.get)(), (step) => steps.push(step));
  await expect(model.generate({ messages: [userMessage('Hi')] })).rejects.toMatchObject({
    code: 'MODEL_CUT_OFF',
  });
  expect([spending.capped()?.code, steps]).toMatchObject([
    'DAILY_COST_CAP',
    [{ type: 'llm_call', usage: { cost_usd: 1.5 } }],
  ]);
});
