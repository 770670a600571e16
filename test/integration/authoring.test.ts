import { readdirSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { walkFiles } from '../../src/core/walk.ts';
import { routeByWord } from '../support/cases.ts';
import { modelServer } from '../support/model-server/vitest.ts';
import { instructionSkill, tempProject } from '../support/project.ts';

const DESIGN = {
  description: 'Puts a text in capitals.',
  side_effects: false,
  parameters: [{ name: 'text', type: 'str', required: true }],
};
const WORDS = ['amber', 'basil', 'cedar', 'dahlia', 'elder', 'fennel'];
const casesOf = (words, end = '') => ({
  cases: words.map((text) => ({ id: text, input: { text }, expect: { equals: text.toUpperCase() + end } })),
});
const QUERIES = {
  positives: ['one', 'two', 'three'].map((nth) => `shout ${nth}`),
  negatives: ['one', 'two', 'three'].map((nth) => `whisper ${nth}`),
};
const logic = (body, head = '') => ({
  files: [
    { path: 'scripts/logic.ts', content: `${head}\nexport function processMessage(params) { ${body} }\n` },
  ],
});
const RIGHT = logic('return params.text.toUpperCase();');
const WRONG = logic('return params.text;');

/** Each step answers with its replies in turn, and then repeats the last. A function sees the request. */
async function setUp(script = {}, files = {}) {
  const replies = { design: [DESIGN], cases: [casesOf(WORDS)], queries: [QUERIES], code: [RIGHT], ...script };
  const asked = { design: [], cases: [], queries: [], code: [] };
  const steps = { parameters: 'design', cases: 'cases', positives: 'queries', files: 'code' };
  const server = await modelServer({
    respond(request) {
      if (!request.responseSchema) return replies.route?.(request) ?? routeByWord(request);
      const step = steps[Object.keys(request.responseSchema.properties).find((key) => key in steps)];
      const reply = replies[step][asked[step].length] ?? replies[step].at(-1);
      asked[step].push(request.messages.map(({ text }) => text).join('\n'));
      const value = typeof reply === 'function' ? reply(request) : reply;
      return value.fault ? value : { json: value };
    },
  });
  const project = tempProject(
    { ...instructionSkill('whisper', 'Puts a text in lower case.'), ...files },
    server.env,
  );
  const snapshot = () =>
    Object.fromEntries(walkFiles(project.root).map((file) => [file, project.read(file)]));
  const create = (...flags) => project.edd('new', 'shout', '--from', 'Capitals, please.', ...flags);
  return { server, project, asked, snapshot, create };
}

describe('edd new --from', () => {
  test('writes, repairs and reports on a skill that then passes, and does not promote it', async () => {
    const { project, create, asked, server } = await setUp({ code: [WRONG, RIGHT] });
    const made = await create();
    expect(made).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('evalsets/shout/unit.evalset.json'),
    });
    expect((await project.edd('report', '--json')).json().summary).toMatchObject({ passed: 12 });
    expect(made.stdout).not.toContain('.edd');
    expect(asked.code[1]).toContain('The output differs');
    expect(server.requests[0].system).toContain('processMessage');
    expect(server.requests.find(({ text }) => text === 'shout one').system).toContain('- whisper:');
    expect(project.readJson('evalsets/shout/unit.evalset.json').cases[0].labelled_by).toBe('model');
    expect(readdirSync(project.path('.edd/drafts'))).toEqual([]);
    expect(project.readJson('skills_state.json').skills).toEqual({});
    expect((await project.edd('promote', 'shout')).code).toBe(0);
  });

  test('a lookup table does not pass, even one that repeats every input that it has been given', async () => {
    const table = ({ text }) => {
      const known = Object.fromEntries(
        WORDS.filter((word) => text.includes(word)).map((word) => [word, word.toUpperCase()]),
      );
      return logic(
        `seen.push(params.text); return ${JSON.stringify(known)}[params.text] ?? seen.join();`,
        'const seen = [];',
      );
    };
    const spy = logic('seen.push(params.text); throw new Error(seen.join());', 'const seen = [];');
    const { create, asked, snapshot, project } = await setUp({ code: [table, spy, spy, table] });
    const before = snapshot();
    const { code, json } = await create('--json');
    expect(code).toBe(1);
    expect(json()).toMatchObject({ repairs: 3, files: [], report: { summary: { failed: 2 } } });
    expect(WORDS.filter((word) => asked.code.join().toLowerCase().includes(word))).toHaveLength(4);
    expect(snapshot()).toEqual(before);
    expect(project.exists(`${json().draft}/scripts/logic.ts`)).toBe(true);
    expect((await create('--json')).json().report.usage.requests).toBe(0);
  });

  test("the code reaches neither its cases nor the user's files, by import or when it runs", async () => {
    const answer = 'return cases.cases.find(({ id }) => id === params.text).expect.equals;';
    const path = '../evals/drafted-unit.evalset.json';
    const fs = 'import * as fs from "node:fs";';
    const code = [
      logic(answer, `import cases from "${path}";`),
      logic('throw new Error(notes.text);', 'import notes from "../../../../../notes.json";'),
      logic(answer, `${fs} const cases = JSON.parse(fs.readFileSync(new URL("${path}", import.meta.url)));`),
      () =>
        logic('return "";', `${fs} fs.writeFileSync(${JSON.stringify(project.path('notes.json'))}, "lost");`),
    ];
    const { create, asked, project, snapshot } = await setUp({ code }, { 'notes.json': { text: 'private' } });
    const before = snapshot();
    expect((await create()).code).toBe(1);
    expect(asked.code[1]).toContain('It imports an evalset, or a file outside the skill.');
    expect(asked.code[2]).toContain('It imports an evalset, or a file outside the skill.');
    expect(asked.code[3]).toContain('ENOENT');
    expect(snapshot()).toEqual(before);
  });

  test('replies that are invalid, cut off or reach outside are refused and asked for again', async () => {
    const withCheck = (expect) => ({
      cases: [...casesOf(WORDS).cases, { id: 'x', input: { text: 'x' }, expect }],
    });
    const writing = (path) => ({ files: [...RIGHT.files, { path, content: '' }] });
    const { create, asked, project } = await setUp({
      design: [
        { ...DESIGN, parameters: [{ name: 'text', type: 'strng' }] },
        { ...DESIGN, dependencies: ['whisper'] },
        DESIGN,
      ],
      cases: [
        withCheck({ custom: 'check.ts' }),
        casesOf(['same', 'same', 'same', 'same', 'same', 'same']),
        casesOf(WORDS),
      ],
      code: [
        { fault: 'max_tokens' },
        writing('scripts/../../out.ts'),
        writing('evals/drafted-unit.evalset.json'),
        RIGHT,
      ],
    });
    expect((await create()).code).toBe(0);
    expect([asked.design, asked.cases, asked.code].map(({ length }) => length)).toEqual([3, 3, 4]);
    expect(project.read('evalsets/shout/unit.evalset.json')).not.toContain('custom');
  });

  test('with no sandbox to be found, it is refused before any request', async () => {
    const { project, server } = await setUp();
    const { done } = project.start(['new', 'shout', '--from', 'Capitals.'], { PATH: '' });
    expect(await done).toMatchObject({ code: 3, stderr: expect.stringContaining('no sandbox') });
    expect(server.requests).toEqual([]);
  });

  test('a misrouted query is mended in the description', async () => {
    const route = ({ tools }) => (tools[0].description.includes('loudly') ? undefined : 'No skill fits.');
    const { create, project } = await setUp({
      route,
      code: [RIGHT, { files: [], description: 'Says it loudly.' }],
    });
    expect((await create()).code).toBe(0);
    expect(project.read('skills/shout/SKILL.md')).toContain('Says it loudly.');
  });

  test('an outage is not repaired, and neither it, a cap nor Ctrl-C changes a file', async () => {
    const outage = await setUp({ route: () => ({ fault: 'safety' }) });
    const before = outage.snapshot();
    expect(await outage.create('--max-requests', '2')).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('.edd/drafts/shout-'),
    });
    expect((await outage.create()).code).toBe(3);
    expect(outage.asked.code).toHaveLength(1);
    expect(outage.snapshot()).toEqual(before);

    const { project, asked, snapshot } = await setUp({ code: [{ fault: 'hang' }] });
    const { child, done } = project.start(['new', 'shout', '--from', 'Capitals.']);
    await vi.waitUntil(() => asked.code.length > 0, 60_000);
    child.kill('SIGINT');
    expect(await done).toMatchObject({ code: 130, stderr: expect.stringContaining('.edd/drafts/shout-') });
    expect(snapshot()).toEqual(before);
  });
});

describe('edd generate --from', () => {
  const OWN = { id: 'mine', input: { text: 'mine' }, expect: { contains: 'MINE' } };
  const HEAD = 'import { upper } from "../../../lib/upper.ts";';
  const LOGIC = 'skills/shout/scripts/logic.ts';

  async function existing(code) {
    const script = {
      design: [{ ...DESIGN, summary: 'Ends with a bang.', task_steps: ['Add the bang.'] }],
      cases: [casesOf(WORDS, '!')],
      code,
    };
    const made = await setUp(script, {
      'design.json': { name: 'shout', rationale: 'Mine.', reasoning_steps: ['Shout.'], ...DESIGN },
    });
    const { project } = made;
    await project.edd('new', '--design', 'design.json');
    project.write({
      'lib/upper.ts': 'export const upper = (text) => text.toUpperCase();',
      [LOGIC]: logic('return upper(params.text);', HEAD).files[0].content,
      'skills/shout/SKILL.md': `${project.read('skills/shout/SKILL.md')}\nMy own prose.\n`,
      'evalsets/shout/unit.evalset.json': { skill: 'shout', cases: [OWN] },
    });
    return {
      ...made,
      revise: (...flags) => project.edd('generate', 'shout', '--from', 'End with a bang.', ...flags),
    };
  }

  test("shows the difference, writes only with consent, and keeps the user's cases and prose", async () => {
    const { project, revise, snapshot, server } = await existing([
      logic('return upper(params.text) + "!";', HEAD),
    ]);
    const before = snapshot();
    const { stdout } = await revise();
    expect(stdout).toMatch(/^-.*upper\(params.text\);.*\n\+.*"!"/m);
    expect(stdout).toContain('Nothing was written. Run it again with --yes');
    expect(snapshot()).toEqual(before);

    expect((await revise('--yes', '--json')).json()).toMatchObject({
      status: 'passed',
      report: { usage: { requests: 0 }, evalsets: [{}, {}] },
    });
    expect(project.read('skills/shout/SKILL.md')).toMatch(/Ends with a bang.*My own prose/s);
    expect(project.readJson('evalsets/shout/unit.evalset.json').cases[0]).toEqual(OWN);
    expect(project.readJson('skills/shout/assets/design.json')).toMatchObject({
      rationale: 'Mine.',
      reasoning_steps: ['Add the bang.'],
    });
    const [{ text, responseSchema }] = server.requests;
    expect(text).toMatch(/"task_steps": \[\s*"Shout."/);
    expect(text + JSON.stringify(responseSchema)).not.toMatch(/reasoning|rationale/);
    expect((await project.edd('eval', 'shout', '--json')).json().summary).toMatchObject({
      total: 13,
      passed: 13,
    });
  });

  test("a change that breaks the user's own case is not written", async () => {
    const { revise, snapshot } = await existing([
      logic('return params.text === "mine" ? "" : upper(params.text) + "!";', HEAD),
    ]);
    const before = snapshot();
    expect((await revise('--yes', '--repairs', '0')).code).toBe(1);
    expect(snapshot()).toEqual(before);
  });

  test('an edit that the user makes during the run is not overwritten', async () => {
    const { project, revise } = await existing([
      () => {
        project.write({ [LOGIC]: '// my edit' });
        return logic('return upper(params.text) + "!";', HEAD);
      },
    ]);
    expect(await revise('--yes')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('changed during the run'),
    });
    expect(project.read(LOGIC)).toBe('// my edit');
  });
});
