import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeEach, expect } from 'vitest';
import which from 'which';
import { CLI_PATH, createTempDirectory } from '../../support/cli.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';
import { runProcess, writeFixture } from '../../support/processes.ts';

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
export const getInstalledPath = (directory, path) => join('/opt/lookglass-ci', directory, 'node_modules', path);
export const getClaudePath = (directory) =>
  getInstalledPath(directory, `@anthropic-ai/claude-code-linux-${process.arch}/claude`);
export const PI = getInstalledPath('pi', '.bin/pi');

export const FACT = 'Signing keys rotate every 90 days';
export const LATE_FACT = 'The quorum timeout is 47 seconds';
const buildChapter = (n) =>
  `<h2>Chapter ${n}</h2><p>${`Paragraph ${n} describes ordinary housekeeping of the cluster in plain words. `.repeat(12)}</p>`;
const chapters = Array.from({ length: 40 }, (_, n) => buildChapter(n + 1)).join('');
const PAGES = {
  '/guide': `<title>Key guide</title><main><h1>Key guide</h1><p>${FACT}. Old keys stay valid for one more week, so that clients have time to fetch the new ones. See <a href="/manual">the manual</a>.</p></main>`,
  '/manual': `<title>Manual</title><main><h1>Manual</h1>${chapters}<h2>Quorum</h2><p>${LATE_FACT}.</p></main>`,
};
const HITS = [
  { url: 'https://docs.site.test/guide', title: 'Key guide', content: 'How signing keys rotate' },
  { url: 'https://secret.site.test/guide', title: 'Internal key guide', content: 'Signing keys, in private' },
  { url: 'https://docs.site.test/moved', title: 'Old key guide', content: 'Signing keys, once' },
];

/** Starts a mock SearXNG, and serves the same few pages on every other host. */
export async function startMockWeb() {
  const web = await startIsolatedNetwork();
  beforeEach(() => {
    web.handle = (url, _request, response) => {
      const sendBody = (type, body) => response.writeHead(200, { 'content-type': type }).end(body);
      if (url.hostname === 'search.site.test') return sendBody('application/json', JSON.stringify({ results: HITS }));
      if (url.pathname === '/moved')
        return response.writeHead(301, { location: 'https://secret.site.test/guide' }).end();
      if (url.pathname === '/blocked') return response.writeHead(403).end();
      return PAGES[url.pathname] ? sendBody('text/html', PAGES[url.pathname]) : response.writeHead(404).end();
    };
  });
  web.hosts = () => [...new Set(web.requests.map(({ url }) => url.hostname))].sort();
  return web;
}

/** Creates a user with a temporary home directory, a SOCKS proxy, and a minimal PATH that includes `executables`. */
export function createTestUser(executables = {}, settings = {}) {
  const home = createTempDirectory();
  const [bin, project, temporary] = ['bin', 'project', 'tmp'].map((name) => join(home, name));
  for (const directory of [bin, project, temporary]) mkdirSync(directory);
  const systemExecutables = Object.fromEntries(
    ['sh', 'bash', 'git', 'sed', 'basename', 'uname'].map((name) => [name, which.sync(name)]),
  );
  const links = { node: process.execPath, ...systemExecutables, ...executables };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(bin, name));
  writeFixture(join(home, '.config/lookglass/config.json'), {
    proxy: 'socks5://127.0.0.1:9050',
    searxng: { url: 'https://search.site.test' },
    ...settings,
  });
  const env = {
    HOME: home,
    PATH: bin,
    TMPDIR: temporary,
    LANG: 'C.UTF-8',
    NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
    PI_OFFLINE: '1',
    CLAUDE_CODE_TMPDIR: temporary,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  };
  async function run(executable, args, extraEnv = {}) {
    const result = await runProcess(executable, args, { cwd: project, env: { ...env, ...extraEnv }, timeout: 120_000 });
    expect(result, `${executable} ${args.join(' ')}\n${result.stdout}${result.stderr}`).toMatchObject({ code: 0 });
    return result;
  }
  const getCopyDirectory = (host) => join(home, '.local/share/lookglass/hosts', host);
  return {
    home,
    bin,
    project,
    env,
    run,
    getCopyDirectory,
    install: (...args) => run('node', [CLI_PATH, 'install', ...args]),
  };
}

export const findFirstSourceId = ({ text }) => text.match(/\[(s\w{7})\]/)[1];
