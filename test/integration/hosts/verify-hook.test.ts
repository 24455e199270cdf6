import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { setHookEntry } from '../../../src/hosts/install/hook-entry.ts';
import { jsonFormat } from '../../../src/hosts/install/json.ts';
import { createCleanEnv, createTempDirectory, runCli } from '../../support/cli.ts';
import { runProcess, writeFixture } from '../../support/processes.ts';
import { createFixedHandler, startPublicSiteProxy, startServer } from '../../support/server.ts';

const PAGE_URL = 'http://docs.site.test/keys';
const PAGE_TEXT = 'Signing keys rotate every 90 days. Old keys stay valid for one more week.';
const WRONG_CLAIM = 'Signing keys rotate every 30 days';

/** A user who has read one public page. */
async function createReader(home = createTempDirectory()) {
  const requestedUrls = [];
  const proxy = await startPublicSiteProxy((url, _request, response) => {
    requestedUrls.push(url);
    response.writeHead(200, { 'content-type': 'text/plain' }).end(PAGE_TEXT);
  });
  const { stdout: pageText } = await runCli(['fetch', PAGE_URL], { home, env: { LOOKGLASS_PROXY: proxy.url } });
  const [, id] = pageText.match(/\[(\w+)\]/);
  requestedUrls.length = 0;
  async function runHook(event, env = {}) {
    const stdin = typeof event === 'string' ? JSON.stringify({ last_assistant_message: event }) : JSON.stringify(event);
    const { code, stdout } = await runCli(['verify', '--hook'], {
      home,
      stdin,
      env: { LOOKGLASS_PROXY: proxy.url, ...env },
    });
    expect([code, requestedUrls]).toEqual([0, []]);
    return stdout ? JSON.parse(stdout) : undefined;
  }
  return { home, id, pageText, runHook };
}

test("a definite error gets each host's reply, with the page's text marked as untrusted", async () => {
  const { id, runHook } = await createReader();
  const answer = `Old keys stay valid for one more week [${id}]. ${WRONG_CLAIM} [${id}].`;
  const reason = expect.stringMatching(
    /^(?:(?!90 days).)*<untrusted-web-text-\w+>\nFAILED mismatch.*90 days.*<\/untrusted[^>]*>$/s,
  );
  expect(await runHook(answer)).toEqual({ decision: 'block', reason });
  expect(await runHook({ prompt_response: answer })).toEqual({ decision: 'deny', reason });
  expect(await runHook(`${WRONG_CLAIM} ([guide](${PAGE_URL})).`)).toEqual({ decision: 'block', reason });
  expect((await runHook('Signing keys rotate every 90 days [s0zzzzzz].')).reason).toContain('unknown_id');
});

test('the turn ends if there is no definite error, or after one continuation', async () => {
  const { id, runHook } = await createReader();
  const events = [
    'I renamed the function and ran the tests.',
    `Signing keys rotate every 90 days [${id}].`,
    'See [the changelog](https://other.site.test/changes), and open http://localhost:3000/.',
    'The limit is 12 requests [1], as the `s3client` and the s3bucket setting show: https://other.site.test/a',
    { last_assistant_message: `${WRONG_CLAIM} [${id}].`, stop_hook_active: true },
    { last_assistant_message: null },
  ];
  for (const event of events) expect(await runHook(event), JSON.stringify(event)).toBeUndefined();
  expect(await runHook(`${WRONG_CLAIM} [${id}].`, { LOOKGLASS_VERIFY_HOOK: 'off' })).toBeUndefined();
});

test('a source that only another process can see is not an error', async () => {
  const { home, runHook } = await createReader();
  const { url } = await startServer(createFixedHandler(PAGE_TEXT, 'text/plain'));
  const { id } = (await runCli(['fetch', url, '--json'], { home, env: { LOOKGLASS_ALLOW_HOSTS: '127.0.0.1' } })).json;
  expect(await runHook(`Signing keys rotate every 90 days [${id}].`)).toBeUndefined();
  expect(await runHook(`${WRONG_CLAIM} [s0zzzzzz].`, { LOOKGLASS_STORE: 'memory' })).toBeUndefined();
});

test('an id that a tool returned in the transcript is not an error, unless verify reported it as unknown', async () => {
  const [home, remoteReader] = [createTempDirectory(), await createReader()];
  const answer = `${WRONG_CLAIM} [${remoteReader.id}].`;
  const runWithToolResult = async (toolResult) => {
    const transcriptPath = join(home, 'transcript.jsonl');
    writeFixture(transcriptPath, [toolResult, answer].map((content) => JSON.stringify({ content })).join('\n'));
    const stdin = JSON.stringify({ last_assistant_message: answer, transcript_path: transcriptPath });
    return (await runCli(['verify', '--hook'], { home, stdin })).stdout;
  };
  expect(await runWithToolResult(remoteReader.pageText)).toBe('');
  expect(await runWithToolResult((await runCli(['verify'], { home, stdin: answer })).stdout)).toContain('block');
});

test.each([
  ['no input', '', {}],
  ['invalid JSON', '{"last_assistant_message"', {}],
  ['JSON that is not an object', 'null', {}],
  ['an invalid setting', '{"last_assistant_message": "It is 3 [s0zzzzzz]."}', { LOOKGLASS_TIMEOUT: 'soon' }],
])('fails open for %s', async (_name, stdin, env) => {
  const result = await runCli(['verify', '--hook'], { stdin, env });
  expect(result).toMatchObject({ code: 0, stdout: '', stderr: expect.stringContaining('checked nothing') });
});

const OTHER_HOOKS = (event) => `{
  "hooks": {
    "${event}": [
      // Mine.
      { "hooks": [{ "type": "command", "command": "notify" }] }
    ]
  }
}
`;

test.skipIf(process.platform === 'win32').each([
  ['codex', '.codex/hooks.json', 'Stop'],
  ['gemini', '.gemini/settings.json', 'AfterAgent'],
])("install %s adds a working hook after the user's own, and --remove restores the file", async (host, path, event) => {
  const home = join(createTempDirectory(), "it's my home");
  const file = join(home, path);
  writeFixture(file, OTHER_HOOKS(event));
  const { id } = await createReader(home);
  const runInstall = (...flags) => runCli(['install', host, ...flags], { home, env: { PATH: createTempDirectory() } });
  await runInstall();
  expect((await runInstall()).stdout).toContain('already installed');
  const groups = jsonFormat.parseText(readFileSync(file, 'utf8')).hooks[event];
  expect(groups.map(({ hooks }) => hooks[0].command)).toEqual(['notify', expect.stringMatching(/verify --hook$/)]);
  const stdin = JSON.stringify({ last_assistant_message: `${WRONG_CLAIM} [${id}].` });
  const { stdout } = await runProcess('sh', ['-c', groups[1].hooks[0].command], {
    cwd: home,
    env: createCleanEnv(home),
    stdin,
  });
  expect(JSON.parse(stdout).decision).toBe('block');
  await runInstall('--remove');
  expect(readFileSync(file, 'utf8')).toBe(OTHER_HOOKS(event));
});

test('removing the hook restores an array that is on one line', () => {
  const text = '{"hooks": {"Stop": [{"hooks": [{"command": "notify"}]}]}}';
  expect(setHookEntry(setHookEntry(text, 'Stop', 'lookglass verify --hook'), 'Stop', undefined)).toBe(text);
});

test('install rejects a hooks file of the wrong shape, and changes nothing', async () => {
  const home = createTempDirectory();
  writeFixture(join(home, '.codex/hooks.json'), { hooks: { Stop: 'notify' } });
  const result = await runCli(['install', 'codex'], { home, env: { PATH: home } });
  expect(result).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('"hooks.Stop" that is not an array'),
  });
});
