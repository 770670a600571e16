import { connectAsync } from 'mqtt';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { TOKEN } from '../support/api-client.ts';
import { accessibilityFaults, launchBrowser, openPage } from '../support/browser.ts';
import type { Respond } from '../support/model-server/index.ts';
import { modelServer } from '../support/model-server/vitest.ts';
import { type Files, instructionSkill, tempProject } from '../support/project.ts';
import { recordRun, routeBySlug, slugProject, unitCase, variedCases } from '../support/runs.ts';
import { executorAgent, memberAgent, startServer } from '../support/serve.ts';
import { startBroker } from '../support/services.ts';

const MARKUP = '<img src=x onerror=alert(1)>';

let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

const eventually = <T>(read: () => T | Promise<T>) => expect.poll(read, { timeout: 15_000 });

function controls(page: Page) {
  return {
    see: (text: string | RegExp) => page.getByText(text).first().waitFor(),
    press: (name: string) => page.getByRole('button', { name, exact: true }).last().click(),
    follow: (name: string) => page.getByRole('link', { name, exact: true }).first().click(),
    async say(text: string) {
      await page.getByRole('textbox', { name: 'Message' }).fill(text);
      await page.keyboard.press('Enter');
    },
  };
}

async function open(files: Files, respond: Respond = routeBySlug, options?: BrowserContextOptions) {
  const model = await modelServer({ respond });
  const project = tempProject(files, model.env);
  const server = await startServer(project);
  const { origin } = new URL(/http\S+/.exec(server.output.stdout)?.[0] as string);
  const opened = await openPage(browser, `${origin}/#token=${TOKEN}`, options);
  const go = (path: string) => opened.page.goto(`${origin}/#/${path}`);
  return { ...opened, ...controls(opened.page), go, origin, project, server, model };
}

/** A promise that a scripted model waits on, and what lets it go on. */
function gate() {
  let release = () => {};
  const passed = new Promise<void>((resolve) => {
    release = resolve;
  });
  return { passed, release };
}

test('the token leaves the address, reaches other tabs, and is asked for when the server refuses it', async () => {
  const { page, origin, see, press, requests, project, server } = await open({});
  await see('This project has no skills yet');
  expect(page.url()).toBe(`${origin}/#/`);
  expect(requests.filter((url) => !url.startsWith(origin) || url.split('#')[0]?.includes(TOKEN))).toEqual([]);
  const tab = await page.context().newPage();
  await tab.goto(`${origin}/#/agents`);
  await controls(tab).see('This project has no agents yet');
  await tab.close();

  await server.stop();
  await see('The server does not answer');
  await startServer(project, ['--port', new URL(origin).port], { EDD_TOKEN: 'another+token/=' });
  await see('does not accept that token');
  await page.getByLabel('Link or token').fill(`${origin}/#token=another+token/=`);
  await press('Sign in');
  await see('This project has no skills yet');
});

test('an eval streams its progress through a reload, and the skill is then promoted, tried and demoted', async () => {
  const { passed, release } = gate();
  const { page, see, press, follow, go, faults, project } = await open(slugProject(), (request) =>
    passed.then(() => routeBySlug(request)),
  );
  await follow('slugify');
  await see('What tier 1 needs');
  await press('Run evals');
  await see('1 of 7 cases');
  await page.reload();
  await see('1 of 7 cases');
  await follow('Open the run');
  await page.getByRole('heading', { name: 'Running' }).waitFor();
  release();
  await page.getByRole('heading', { name: 'Passed' }).waitFor();

  await go('skills/slugify');
  await press('Promote');
  await press('Run the gates');
  await see('slugify is mounted at tier 1');
  await see('Running agents keep the code');
  await see('Tier 2 needs 20 unit cases, and it has 1.');
  expect(await page.getByRole('list', { name: 'Pass rate of each run' }).getByRole('link').count()).toBe(2);

  await follow('Try it');
  await page.getByLabel('text', { exact: true }).fill(`Hello ${MARKUP}`);
  await press('Run skill');
  await see('hello-<img-src=x-onerror=alert(1)>');
  await go('skills?tab=query');
  await page.getByLabel('Query').fill('A slug of this, please');
  await page.keyboard.press('Enter');
  await see('Fires slugify');

  await go('skills/slugify');
  await press('Demote');
  await press('Demote');
  await see('Not mounted: it has not been promoted.');
  expect(project.readJson('skills_state.json').skills.slugify).toEqual({ tier: 0 });
  project.write(instructionSkill('new-one', MARKUP));
  await follow('Skills');
  await see(MARKUP);
  expect([faults, await page.locator('img').count()]).toEqual([[], 0]);
});

test('cases that got no verdict never read as a pass rate, and a refusal gives its reasons', async () => {
  const { page, see, press, follow } = await open(slugProject(), () => ({ fault: 'bad_key' }));
  await press('Run all evals');
  await see('The eval of all skills is incomplete');
  await page.getByRole('link', { name: 'Incomplete', exact: true }).waitFor();
  await follow('slugify');
  await press('Promote');
  await page.getByLabel('Use no model').check();
  await press('Run the gates');
  await see('mounted at tier 1, provisionally');
  await see('100%, 6 skipped');
  await press('Promote');
  await page.getByRole('radio', { name: 'Tier 2' }).check();
  await press('Run the gates');
  await page.getByRole('region', { name: 'Latest job' }).getByText('Tier 2 needs 20 unit cases').waitFor();
});

test('two eval runs are picked and compared', async () => {
  const { page, see, press, go, project } = await open({});
  for (const actual of ['伺います', '行きます'])
    recordRun(project.root, [unitCase('polite', '伺います', actual)]);
  await go('evals');
  await see('1 failed');
  for (const box of await page.getByRole('checkbox').all()) await box.press('Space');
  await press('Compare the two');
  await eventually(() => page.locator('del, ins').allTextContents()).toEqual([
    '伺い',
    '行き',
    '伺い',
    '行き',
  ]);
  await go('evals/gone');
  await see('There is no eval run "gone".');
});

test('an agent is made in a chat, runs on MQTT messages, and is changed, edited and deleted', async () => {
  const broker = await startBroker();
  onTestFinished(broker.close);
  const definition = (instructions: string) => ({
    ...{ name: 'watch', description: 'Watches.', type: 'plain', instructions, skills: [], sql: null },
    trigger: { connector: 'plant', topic: 'sensors/+', qos: 1 },
    publish: { connector: 'plant', allowed_topics: ['alerts'] },
  });
  const { passed, release } = gate();
  const { page, see, press, follow, say, go, project, faults } = await open(
    { 'edd.config.json': { connectors: { plant: { url: broker.url } } } },
    async ({ responseSchema, text }) => {
      if (responseSchema)
        return {
          json: {
            reply: 'Here it is.',
            definition: definition(text.includes('colder') ? 'Alert at 6.' : 'Alert at 8.'),
          },
        };
      if (text.includes('stuck')) return { fault: 'hang' };
      return passed.then(() => 'All is well.');
    },
  );
  await follow('Agents');
  await follow('+ New Agent');
  await see('plant (mqtt)');
  await say('Watch the sensors');
  await see('Publishes to "alerts"');
  expect(project.exists('agents/watch.toml')).toBe(false);
  await page.reload();
  await press('Deploy Agent');
  await see(/^Running$/);

  const client = await connectAsync(broker.url);
  onTestFinished(() => client.endAsync());
  await client.publishAsync('sensors/1', MARKUP, { qos: 1 });
  await page.getByRole('row').filter({ hasText: MARKUP }).getByRole('link').click();
  await see('SYSTEM INIT');
  release();
  await see('All is well.');
  await see('RUN END');
  await press('Make an eval case');
  await see('Added to agents/watch.evalset.json');
  expect(project.read('agents/watch.evalset.json')).toContain('All is well.');

  await client.publishAsync('sensors/2', 'stuck', { qos: 1 });
  await go('agents/watch/runs?status=running');
  await page.getByRole('option').filter({ hasText: 'stuck' }).waitFor();
  await page.getByRole('listbox').press('Enter');
  await press('Cancel run');
  await see(/^cancelled$/);

  await follow('watch');
  await follow('Change in chat');
  await see('Watch the sensors');
  await say('Make it colder');
  await eventually(() => page.locator('del, ins').allTextContents()).toEqual(['8', '6']);
  await press('Deploy Agent');
  await follow('Prompt');
  await see('Alert at 6.');

  await press('Edit');
  await page.getByLabel('Agent Name').fill('no good');
  await press('Save');
  await see('cannot be used in URLs');
  await page.getByLabel('Agent Name').fill('guard');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'guard' }).waitFor();
  await press('Stop');
  await see(/^Stopped$/);
  await press('Restart');
  await see(/^Running$/);

  await press('Delete');
  await page.keyboard.press('Escape');
  expect(project.exists('agents/watch.toml')).toBe(true);
  await press('Delete');
  await press('Delete agent');
  await see('This project has no agents yet');
  expect(project.exists('agents/watch.toml')).toBe(false);
  expect(faults.filter((fault) => !fault.includes('Failed to load resource'))).toEqual([]);
});

const ASKER = executorAgent(
  'asker',
  `if (message === 'yes') return new Complete('Shipped.');
   await request.output.write('Building ' + message);
   return new InputRequired('Ship it?');`,
);

test('a session streams, asks for input, and goes on after a restart of the server', async () => {
  const { page, see, say, press, follow, go, project, server, origin } = await open({});
  project.write(ASKER);
  await go('agents');
  await press('Start');
  await see(/^Running$/);
  await follow('Sessions');
  await say(MARKUP);
  await see(`Building ${MARKUP}`);
  await see('asker is waiting for your answer.');
  expect(page.url()).toMatch(/#\/sessions\/asker\/chat-/);
  expect(await page.locator('textarea:focus').inputValue()).toBe('');

  await server.stop('SIGKILL');
  await say('yes');
  await see('Check that edd serve is running');
  await startServer(project, ['--port', new URL(origin).port]);
  await press('Answer');
  await see('Shipped.');
  expect(await page.getByRole('log').locator('pre').allTextContents()).toEqual([
    MARKUP,
    `Building ${MARKUP}`,
    'Ship it?',
    'yes',
    'Shipped.',
  ]);
  await follow('New session');
  await see('Talk to asker');
});

test('a long history loads as it is scrolled', async () => {
  const { page, go, see, server } = await open(executorAgent('echo', 'return new Complete(message);'));
  for (let batch = 0; batch < 9; batch++)
    await Promise.all(Array.from({ length: 50 }, (_, n) => server.say('echo', `s${n}`, `batch ${batch}`)));
  await go('agents/echo/runs');
  for (const shown of ['The newest 200', 'The newest 400']) {
    await see(shown);
    await page.getByRole('listbox').press('End');
  }
  await see('450 runs');
  await page.getByLabel('Filter by status').selectOption('failed');
  await see('No run has the status failed');
});

test.each([
  ['light', { colorScheme: 'light' }],
  ['dark and narrow', { colorScheme: 'dark', viewport: { width: 375, height: 720 } }],
] as const)('every view is accessible, and fits its screen: %s', async (_, options) => {
  const { page, go, see, press, project, server, faults } = await open(
    { ...slugProject(), ...ASKER, ...memberAgent('broken', { toml: 'skills = ["slugify"]' }) },
    routeBySlug,
    options,
  );
  const [, { id }] = [
    recordRun(project.root, variedCases()),
    recordRun(project.root, variedCases().slice(1)),
  ];
  const [asked] = await server.say('asker', 'one', 'v1');
  const views = {
    skills: 'Pass rate',
    'skills?tab=query': 'Which skill fires?',
    'skills/slugify': 'Over time',
    'skills/slugify/runs': 'test-model',
    'skills/slugify/try': 'Run skill',
    evals: 'Tick two runs',
    [`evals/${id}`]: 'Routing',
    [`evals/${id}/compare`]: 'Earlier run',
    agents: 'Total runs',
    'agents/broken': 'No runs yet',
    'agents/asker': 'success',
    'agents/asker/runs': '1 run',
    'agents/asker/trigger': 'has no trigger',
    'agents/broken/tools': 'Restart it',
    'agents/broken/prompt': 'Help.',
    [`agents/asker/runs/${asked?.run_id}`]: 'RUN END',
    chats: 'Mounted skills',
    'sessions/asker': '1 run',
    'sessions/asker/one': 'Ship it?',
    nowhere: 'no page at this address',
  };
  const found: string[] = [];
  async function inspect(name: string) {
    const overflows = await page.evaluate(() =>
      [...document.querySelectorAll('html, .view, .page, .top-bar')].some(
        (box) => box.scrollWidth > box.clientWidth,
      ),
    );
    found.push(
      ...[...(await accessibilityFaults(page)), ...(overflows ? ['overflows'] : [])].map(
        (fault) => `${name}: ${fault}`,
      ),
    );
  }
  for (const [path, text] of Object.entries(views)) {
    await go(path);
    await page.getByText(text).first().waitFor({ state: 'attached' });
    await inspect(path);
  }
  await go('skills/slugify');
  await press('Promote');
  await inspect('dialog');
  await press('Run the gates');
  await see('is mounted at tier 1');
  await inspect('job');
  expect([found, faults]).toEqual([[], []]);
});
