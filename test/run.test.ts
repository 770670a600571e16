import { expect, test } from 'vitest';
import { functionSkill, instructionSkill, tempProject } from './support/project.ts';

const files = {
  'skills/show/scripts/index.ts': `import { z } from 'zod';
export const SKILL_METADATA = { name: 'show', description: 'Shows ' + 'its parameters.' } as const;
export const Input = z.object({
  zip_code: z.string().describe('Where to send it'),
  maxCount: z.int().default(2),
  no_cache: z.boolean().optional(),
  sizes: z.array(z.number()).optional(),
  mode: z.enum(['a', 'b']).optional(),
  model: z.string().optional(),
});
export const processMessage = (params: object) => JSON.stringify(params);`,
  ...functionSkill('throws', 'console.log("noise"); throw new Error("on purpose");'),
  ...instructionSkill('guide', 'Guides.'),
};

test.each([
  [['--zip_code', '01234'], { zip_code: '01234', maxCount: 2 }],
  [['--zip-code', '', '--max-count', '-3', '--no-cache'], { zip_code: '', maxCount: -3, no_cache: true }],
  [
    ['--zip-code', '1', '--no_cache', 'false', '--sizes', '1', '--sizes', '[2,3]'],
    { no_cache: false, sizes: [1, 2, 3] },
  ],
  [
    ['--input', '{"zip_code": "1", "maxCount": 5}', '--maxCount', '7', '--model', 'T'],
    { zip_code: '1', maxCount: 7, model: 'T' },
  ],
])('flags are made from Input: %j', async (args, params) => {
  expect((await tempProject(files).edd('run', 'show', ...args)).json()).toMatchObject(params);
});

test('--help describes the parameters', async () => {
  const { stdout, code } = await tempProject(files).edd('run', 'show', '--help');
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/Where to send it \(required\)[\s\S]*default: 2[\s\S]*one of: a, b/),
  ]);
});

test.each([
  [['show'], 2, /zip_code: is required/],
  [['show', '--zip-code', '1', '--max-count', 'many'], 2, /Expected a number/],
  [['show', '--zip-cod', '1'], 2, /Did you mean --zip.code/],
  [['guide'], 2, /instruction skill/],
  [['throws', '--text', 'a'], 1, /noise\nerror: skills\/throws\/scripts\/index\.ts:5: on purpose/],
])('%j exits %i and prints nothing on stdout', async (args, code, message) => {
  expect(await tempProject(files).edd('run', ...args)).toMatchObject({
    code,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});
