import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI_PATH } from '../../support/cli.ts';
import { runProcess, writeFixture } from '../../support/processes.ts';
import { startScriptedModel } from './scripted-model.ts';
import { configurePiModel, runPiSession } from './sessions.ts';
import { createTestUser, FACT, findFirstSourceId, LATE_FACT, PI, startMockWeb } from './support.ts';
import { startTerminal } from './terminal.ts';

const web = await startMockWeb();
const GUIDE = 'https://docs.site.test/guide';
const MANUAL = 'https://docs.site.test/manual';
const TOOL_NAMES = ['web_search', 'web_fetch', 'web_verify'];
const filterWebTools = (names) => names.filter((name) => /^(web_|lookglass_|deep_)/.test(name));

async function createPiUser(settings, ...flags) {
  const user = createTestUser({ pi: PI }, settings);
  await user.install('pi', ...flags);
  return user;
}

test('pi searches, fetches and verifies through the proxy, with the details that scripts for Ollama expect', async () => {
  const { results, ends, events, toolNames } = await runPiSession(await createPiUser(), [
    ['web_search', { query: 'signing keys', max_results: 1 }],
    ([hit]) => ['web_fetch', { url: findFirstSourceId(hit) }],
    ([hit]) => ['web_verify', { answer: `${FACT} [${findFirstSourceId(hit)}].` }],
    ([hit]) => ['web_verify', { answer: `${FACT.replace('90', '30')} [${findFirstSourceId(hit)}].` }],
    ['web_fetch', { url: MANUAL, query: 'quorum timeout' }],
  ]);
  expect(filterWebTools(toolNames[0])).toEqual(TOOL_NAMES);
  expect(results.map(({ text }) => text)).toEqual(
    [GUIDE, FACT, 'Passed (1 supported)', 'FAILED mismatch', LATE_FACT].map((text) => expect.stringContaining(text)),
  );
  expect(ends[0].result.details.results).toMatchObject([
    { title: 'Key guide', url: GUIDE, content: 'How signing keys rotate' },
  ]);
  expect(ends[1].result.details).toMatchObject({
    title: 'Key guide',
    content: expect.stringContaining(FACT),
    links: [MANUAL],
  });
  expect(JSON.stringify(events.filter(({ type }) => type === 'tool_execution_update'))).toContain(
    'Reading docs.site.test',
  );
  expect([web.requests.map(({ viaSocks }) => viaSocks), web.lookups]).toEqual([[true, true, true], []]);
});

test('with settings that pi cannot read, neither an install nor its removal is reported as done', async () => {
  const user = await createPiUser();
  writeFixture(join(user.home, '.pi/agent/settings.json'), '{ // mine\n}');
  for (const flags of [[], ['--remove']]) {
    const result = await runProcess('node', [CLI_PATH, 'install', 'pi', ...flags], {
      cwd: user.project,
      env: user.env,
    });
    expect(result).toMatchObject({ code: 3, stderr: expect.stringContaining('pi cannot read its settings file') });
  }
  expect(existsSync(user.getCopyDirectory('pi'))).toBe(true);
});

test('a denied domain and an outage are errors with a next step', async () => {
  const user = await createPiUser({ blockedDomains: ['secret.site.test'], retries: 0 });
  web.handle = (_url, _request, response) => response.writeHead(500).end();
  const { results, ends } = await runPiSession(user, [
    ['web_fetch', { url: 'https://secret.site.test/guide' }],
    ['web_search', { query: 'signing keys' }],
  ]);
  expect(results.map(({ text }) => text.match(/^Could not look \((\w+)\).*\nNext: /)?.[1])).toEqual([
    'denied',
    'server_error',
  ]);
  expect([ends.map(({ isError }) => isError), web.hosts()]).toEqual([[true, true], ['search.site.test']]);
});

test('untrusted settings block tool calls, but neither the install nor pi', async () => {
  const user = createTestUser({ pi: PI });
  writeFixture(join(user.project, '.lookglass.json'), { proxy: 'direct' });
  await user.install('pi');
  const { results } = await runPiSession(user, [['web_fetch', { url: GUIDE }]]);
  expect([results[0].text, web.requests]).toEqual([expect.stringContaining('not trusted yet'), []]);
});

test.each(['before', 'after'])("with Ollama's tools installed %s lookglass, both extensions work", async (order) => {
  const user = createTestUser({ pi: PI });
  const other = writeFixture(
    join(user.home, 'other.js'),
    `export default (pi) => {
      for (const name of ['web_search', 'web_fetch']) pi.registerTool({ name, label: name, description: name,
        parameters: { type: 'object', properties: {} }, execute: async () => ({ content: [{ type: 'text', text: 'theirs' }] }) });
    };`,
  );
  const installs = [() => user.run('pi', ['install', other]), () => user.install('pi')];
  for (const install of order === 'before' ? installs : installs.reverse()) await install();
  const { results } = await runPiSession(user, [
    ['web_search', {}],
    ['lookglass_fetch', { url: GUIDE }],
  ]);
  expect(results.map(({ text }) => text)).toEqual(['theirs', expect.stringContaining(FACT)]);
});

test('with pi.lazy, web_tools, deep_research or /web-tools activates the tools', async () => {
  const user = await createPiUser({ pi: { lazy: true, deepResearch: true } });
  for (const [loader, text] of [
    ['web_tools', '## Three outcomes'],
    ['deep_research', '## 3. Cross-check'],
  ]) {
    const { results, toolNames } = await runPiSession(user, [
      [loader, {}],
      ['web_fetch', { url: GUIDE }],
    ]);
    expect(filterWebTools(toolNames[0])).toEqual(['web_tools', 'deep_research']);
    expect(results.map((result) => result.text)).toEqual([text, FACT].map((each) => expect.stringContaining(each)));
  }
  expect((await runPiSession(user, [], ['/web-tools', 'go'])).toolNames[0]).toEqual(expect.arrayContaining(TOOL_NAMES));
  expect(filterWebTools((await runPiSession(await createPiUser(), [], ['/web-tools off', 'go'])).toolNames[0])).toEqual(
    [],
  );
});

test('install can exclude a skill, is idempotent, and is undone by --remove', async () => {
  const user = await createPiUser();
  const listSkills = async () =>
    JSON.stringify((await runPiSession(user, [])).turns[0].messages[0]).match(/(?<=<name>)[\w-]+/g);
  const readPackages = () => JSON.parse(readFileSync(join(user.home, '.pi/agent/settings.json'), 'utf8')).packages;
  expect(await listSkills()).toEqual(['deep-research', 'web-guide']);
  await user.install('pi', '--skills', 'deep-research');
  await user.install('pi');
  expect([await listSkills(), readPackages().length]).toEqual([['deep-research'], 1]);
  await user.install('pi', '--skills', 'none');
  expect(await listSkills()).toBeNull();
  await user.install('pi', '--remove');
  expect([readPackages(), existsSync(user.getCopyDirectory('pi'))]).toEqual([[], false]);
});

test.each([100, 30])(
  'a terminal of %i columns shows progress, headers, an error card, and the text on request',
  async (columns) => {
    const user = await createPiUser();
    const handleRequest = web.handle;
    let release;
    const released = new Promise((resolve) => {
      release = resolve;
    });
    web.handle = (url, ...rest) =>
      url.pathname === '/guide' ? released.then(() => handleRequest(url, ...rest)) : handleRequest(url, ...rest);
    const model = await startScriptedModel([
      ['web_search', { query: 'signing keys rotation', max_results: 3 }],
      ['web_fetch', { url: MANUAL }],
      ['web_fetch', { url: MANUAL, query: 'quorum timeout' }],
      ['web_fetch', { url: 'https://docs.site.test/blocked' }],
      ['web_fetch', { url: GUIDE }],
      (results) => ['web_verify', { answer: `${FACT} [${findFirstSourceId(results[0])}].` }],
    ]);
    const terminal = await startTerminal(
      user,
      ['pi', ...configurePiModel(user, model), 'How often do signing keys rotate?'],
      {
        columns,
        rows: 150,
      },
    );
    await terminal.waitForText(/\[searxng\] 3 results[\s\S]*Next: [\s\S]*Reading docs\.site\.test…/);
    release();
    await terminal.waitForText('Done.');
    const screen = await terminal.readScreen();
    expect(screen).toContain('✗ Could not look (blocked)');
    expect(screen).toContain('[verified] 1 claim');
    expect(screen).not.toContain('Old keys');
    if (columns === 100)
      expect(screen).toMatch(/\[direct\] [\d.]+k of [\d.]+k chars · page 1\/\d[\s\S]*passages · cached/);
    await terminal.pressKeys('C-o');
    await terminal.waitForText(/Old\s+keys\s+stay/);
    expect(await terminal.readScreen()).not.toContain('untrusted-web-text');
  },
);
