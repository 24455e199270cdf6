import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { writeFixture } from '../../support/processes.ts';
import { startScriptedModel } from './scripted-model.ts';
import { buildClaudeEnv, CLAUDE_ARGS, runClaudeSession } from './sessions.ts';
import { createTestUser, FACT, findFirstSourceId, getClaudePath, LATE_FACT, startMockWeb } from './support.ts';
import { startTerminal } from './terminal.ts';

const web = await startMockWeb();
const getPluginToolName = (tool) => `mcp__plugin_lookglass_web__web_${tool}`;
const ALLOW_ALL = [
  'WebSearch',
  'WebFetch',
  getPluginToolName('search'),
  getPluginToolName('fetch'),
  getPluginToolName('verify'),
];
const GUIDE = 'https://docs.site.test/guide';
const SECRET = 'https://secret.site.test/guide';
const SECRET_RULE = 'WebFetch(domain:secret.site.test)';
const createWebFetchStep = (url, prompt = 'keys', offset = undefined) => ['WebFetch', { url, prompt, offset }];
const expectFailure = (text) => ({ isError: true, text: expect.stringContaining(text) });
const expectSuccess = (text) => ({ isError: false, text: expect.stringContaining(text) });

async function createClaudeUser(version, permissions = {}, ...flags) {
  const user = createTestUser({ claude: getClaudePath(version) });
  writeFixture(join(user.home, '.claude/settings.json'), { permissions: { allow: ALLOW_ALL, ...permissions } });
  await user.install('claude', ...flags);
  web.lookups.length = 0;
  return user;
}

const listPluginFiles = (user) =>
  [user.getCopyDirectory('claude'), join(user.home, '.claude/plugins')].flatMap((directory) =>
    readdirSync(directory, { recursive: true }).map((path) => join(directory, path)),
  );

test('the installed plugin is valid, self-contained, idempotent to install, and removable', async () => {
  const user = await createClaudeUser('claude');
  const copy = user.getCopyDirectory('claude');
  for (const path of [copy, join(copy, '.claude-plugin/plugin.json')]) {
    expect((await user.run('claude', ['plugin', 'validate', '--strict', path])).stdout).toContain('Validation passed');
  }
  expect(listPluginFiles(user).filter((path) => /node_modules|package-lock\.json/.test(path))).toEqual([]);
  const listPlugins = async () =>
    JSON.parse((await user.run('claude', ['plugin', 'list', '--json'])).stdout).filter(
      ({ id }) => !id.endsWith('@builtin'),
    );
  await user.install('claude');
  expect(await listPlugins()).toMatchObject([{ id: 'lookglass@lookglass', enabled: true }]);
  await user.install('claude', '--remove');
  expect([await listPlugins(), existsSync(copy)]).toEqual([[], false]);
  expect((await user.run('claude', ['plugin', 'marketplace', 'list'])).stdout).not.toContain('lookglass');
  expect((await user.install('claude', '--remove')).stdout).toContain('not installed');
});

test('WebSearch and WebFetch run through the proxy, and their sources can be verified', async () => {
  const { results, turns } = await runClaudeSession(await createClaudeUser('claude'), [
    ['WebSearch', { query: 'signing keys', blocked_domains: ['secret.site.test'] }],
    createWebFetchStep('http://docs.site.test/guide', 'Summarise this'),
    ([hit]) => [getPluginToolName('verify'), { answer: `${FACT} [${findFirstSourceId(hit)}].` }],
    ([hit]) => [getPluginToolName('verify'), { answer: `${FACT.replace('90', '30')} [${findFirstSourceId(hit)}].` }],
  ]);
  expect(results[0]).toEqual(expectSuccess(`Links: [{"title":"Key guide","url":"${GUIDE}"}`));
  expect(results[0].text).toContain('How signing keys rotate');
  expect(results[0].text).not.toContain('secret');
  expect(results[1]).toEqual(expectSuccess(`${FACT}. Old keys stay valid`));
  expect(results.slice(2)).toEqual([expectSuccess('Passed (1 supported)'), expectSuccess('FAILED mismatch')]);
  expect(web.requests.map(({ url, viaSocks }) => [url.origin, viaSocks])).toEqual([
    ['https://search.site.test', true],
    ['https://docs.site.test', true],
  ]);
  expect(web.lookups).toEqual([]);
  expect(turns[0].tools.find(({ name }) => name === 'WebFetch').description).toContain('exact text');
});

test('prompt selects passages, offset continues a page, and every result has a next step', async () => {
  const manual = 'https://docs.site.test/manual';
  const { results } = await runClaudeSession(await createClaudeUser('claude'), [
    createWebFetchStep(manual, 'What is the quorum timeout?'),
    createWebFetchStep(manual, 'zebra xylophone'),
    ([, start]) =>
      createWebFetchStep(manual, 'quorum timeout', Number(start.text.match(/Read on with offset: (\d+)/)[1])),
    createWebFetchStep('https://docs.site.test/moved'),
    createWebFetchStep('https://docs.site.test/gone'),
    createWebFetchStep('https://docs.site.test/blocked'),
  ]);
  const [focused, start, next, moved, gone, blocked] = results;
  expect([focused, focused]).toEqual([expectSuccess(LATE_FACT), expectSuccess('offset: 0')]);
  const listChapters = ({ text }) => [...text.matchAll(/## Chapter (\d+)/g)].map((match) => Number(match[1]));
  const chapterNumbers = [...listChapters(start), ...listChapters(next)];
  expect(chapterNumbers.length).toBeGreaterThan(15);
  expect(chapterNumbers).toEqual(chapterNumbers.map((_, index) => index + 1));
  expect([moved, gone, blocked]).toEqual([
    expectSuccess(SECRET),
    expectSuccess('Nothing found'),
    expectFailure('Could not look (blocked)'),
  ]);
  expect(web.hosts()).toEqual(['docs.site.test']);
});

test('concurrent calls all succeed', async () => {
  const steps = Array.from({ length: 8 }, (_, n) => createWebFetchStep(`${GUIDE}?copy=${n}`));
  const { results, turns } = await runClaudeSession(await createClaudeUser('claude'), steps, [], steps.length);
  expect([results, turns.length]).toEqual([steps.map(() => expectSuccess(FACT)), 2]);
});

describe.each([
  ['claude', 'a settings file', (rules) => [rules, []]],
  ['claude', 'the command line', (rules) => [{}, ['--settings', JSON.stringify({ permissions: rules })]]],
  ['claude-without-mods', 'a settings file', (rules) => [rules, []]],
])('in %s, with a rule from %s', (version, _source, configureRules) => {
  test.each(['deny', 'ask'])('%s blocks the domain for every tool', async (kind) => {
    const [permissions, args] = configureRules({ [kind]: [SECRET_RULE] });
    const { results } = await runClaudeSession(
      await createClaudeUser(version, permissions),
      [
        [getPluginToolName('search'), { query: 'signing keys' }],
        createWebFetchStep(SECRET),
        [getPluginToolName('fetch'), { url: SECRET }],
        [getPluginToolName('fetch'), { url: 'Secret.Site.Test./guide' }],
        ([{ text }]) => [getPluginToolName('fetch'), { url: text.match(/\[(\w+)\] Internal/)[1] }],
        [getPluginToolName('fetch'), { url: 'https://docs.site.test/moved' }],
        [getPluginToolName('fetch'), { url: GUIDE }],
      ],
      args,
    );
    expect(results.map(({ isError }) => isError)).toEqual([false, true, true, true, true, true, false]);
    expect(results.at(-1).text).toContain(FACT);
    expect(web.hosts()).toEqual(['docs.site.test', 'search.site.test']);
  });
});

test('a full-depth search reads no page of a denied domain, even after a redirect', async () => {
  const user = await createClaudeUser('claude', { deny: [SECRET_RULE] });
  const { results } = await runClaudeSession(user, [
    [getPluginToolName('search'), { query: 'signing keys rotate', depth: 'full' }],
  ]);
  expect(results).toEqual([expectSuccess(FACT)]);
  expect(web.hosts()).toEqual(['docs.site.test', 'search.site.test']);
});

test('a domain with no rule gets the usual prompt, and is read only after approval', async () => {
  const user = await createClaudeUser('claude', { allow: [] });
  expect((await runClaudeSession(user, [createWebFetchStep(GUIDE)])).results).toEqual([expectFailure('permission')]);
  writeFixture(join(user.home, '.claude.json'), {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: ['dummy'] },
    projects: { [user.project]: { hasTrustDialogAccepted: true } },
  });
  // An interactive session does not wait for MCP servers. This delays the server's start until after the approval.
  const approvalFile = join(user.home, 'agreed');
  const waitCode = `require('node:child_process').execSync('until [ -e ${approvalFile} ]; do ${which.sync('sleep')} 0.1; done');`;
  writeFixture(join(user.home, 'hold.cjs'), `if (process.argv.includes('mcp')) ${waitCode}`);
  const env = { NODE_OPTIONS: `--require ${join(user.home, 'hold.cjs')}` };
  const model = await startScriptedModel([createWebFetchStep(GUIDE)]);
  const terminal = await startTerminal(user, ['claude', ...CLAUDE_ARGS, 'go'], {
    env: { ...buildClaudeEnv(model), ...env },
  });
  await terminal.waitForText(/1\. Yes/);
  expect(web.hosts()).not.toContain('docs.site.test');
  // The prompt ignores keys just after it appears.
  await expect
    .poll(() => terminal.pressKeys('Enter').then(() => terminal.readScreen()), { timeout: 60_000, interval: 500 })
    .not.toMatch(/1\. Yes/);
  writeFixture(approvalFile, '');
  await expect.poll(() => model.results, { timeout: 60_000 }).toHaveLength(1);
  expect(model.results).toEqual([expectSuccess(FACT)]);
  await terminal.waitForText('Received');
});

test.each([
  ['does not start', 'process.exit(1);'],
  [
    'exits during a call',
    "process.stdin.once('newListener', () => process.stdin.on('data', (data) => String(data).includes('tools/call') && process.exit(1)));",
  ],
])('when the server %s, the call fails and no built-in runs', async (_how, crashCode) => {
  const user = await createClaudeUser('claude');
  for (const path of listPluginFiles(user).filter((each) => each.endsWith('dist/cli.js'))) {
    writeFixture(path, readFileSync(path, 'utf8').replace(/^#!.*/, crashCode));
  }
  const { results } = await runClaudeSession(user, [
    createWebFetchStep(GUIDE),
    ['WebSearch', { query: 'signing keys' }],
  ]);
  expect(results).toEqual(Array(2).fill({ isError: true, text: expect.stringContaining('lookglass did not respond') }));
  expect([web.requests, web.lookups]).toEqual([[], []]);
});

test.each(['claude', 'claude-without-mods'])('%s runs no built-in when there is no Node', async (version) => {
  const user = await createClaudeUser(version);
  rmSync(join(user.bin, 'node'));
  expect((await runClaudeSession(user, [createWebFetchStep(GUIDE)])).results).toEqual([expectFailure('node')]);
  expect([web.requests, web.lookups]).toEqual([[], []]);
});

test('with the proxy down, the call fails and makes no direct connection', async () => {
  const user = await createClaudeUser('claude');
  writeFixture(join(user.home, '.config/lookglass/config.json'), { proxy: 'socks5://127.0.0.1:9', retries: 0 });
  const { results } = await runClaudeSession(user, [
    createWebFetchStep(GUIDE),
    ['WebSearch', { query: 'signing keys' }],
  ]);
  expect(results).toEqual([expectFailure('Could not look (proxy)'), expectFailure('Could not look (proxy)')]);
  expect([web.requests, web.lookups]).toEqual([[], []]);
});

test('without mods, the built-ins are denied with the name of the replacement tool', async () => {
  const { results } = await runClaudeSession(await createClaudeUser('claude-without-mods'), [
    ['WebSearch', { query: 'signing keys' }],
    createWebFetchStep(GUIDE),
    [getPluginToolName('fetch'), { url: GUIDE }],
  ]);
  expect(results).toEqual([
    expectFailure(getPluginToolName('search')),
    expectFailure(getPluginToolName('fetch')),
    expectSuccess(FACT),
  ]);
  expect(web.lookups).toEqual([]);
});

test.each(['claude', 'claude-without-mods'])('%s lists the selected skills', async (version) => {
  const user = await createClaudeUser(version);
  const listSkills = async () =>
    JSON.stringify((await runClaudeSession(user, [])).turns).match(/lookglass:[\w-]+(?=: )/g);
  expect(await listSkills()).toEqual(['lookglass:deep-research', 'lookglass:web-guide']);
  await user.install('claude', '--skills', 'web-guide');
  expect(await listSkills()).toEqual(['lookglass:web-guide']);
});
