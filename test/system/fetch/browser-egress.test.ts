import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createWeb } from '../../../src/index.ts';
import {
  buildAppShell,
  createRedirectHandler,
  createSiteHandler,
  createWebSocketHandler,
  listProcessesUnder,
  monitorPackets,
  RENDERED_TEXT,
  startCanaryServer,
} from '../../support/browser.ts';
import { CLI_PATH, createCleanEnv, createTempDirectory, runCli } from '../../support/cli.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';
import { createFixedHandler, startServer } from '../../support/server.ts';

const web = await startIsolatedNetwork();
const FETCH_ARGS = ['fetch', '--via', 'browser', '--json', '--timeout', '90000'];
const fetchWithBrowserCli = (url, env, home) => runCli([...FETCH_ARGS, url], { env, home });

/** Builds routes for a page that tries every browser API to reach each of `hosts`, and then renders its text. */
const buildProbeRoutes = (hosts) => ({
  'site.test/': buildAppShell(`
    const appendElement = (tag, attributes) => document.body.appendChild(Object.assign(document.createElement(tag), attributes));
    // A frame that has not loaded yet may still have the APIs that were deleted from the window.
    const Peer = window.RTCPeerConnection ?? appendElement('iframe', { src: '/blank' }).contentWindow.RTCPeerConnection;
    const attempts = ${JSON.stringify(hosts)}.flatMap((host) => [
      () => fetch('//' + host).then((response) => response.text()).then(appendText),
      () => fetch('/bounce?' + host),
      () => navigator.sendBeacon('//' + host, 'x'),
      () => new WebSocket('ws://' + host),
      () => new WebSocket('wss://' + host),
      () => new EventSource('//' + host),
      () => new WebTransport('https://' + host).ready,
      () => new Worker('/worker.js?' + host),
      () => new SharedWorker('/worker.js?' + host),
      () => ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, '/worker.js?' + host),
      () => window.open('//' + host),
      () => appendElement('object', { data: '//' + host }),
      () => appendElement('iframe', { src: '//frame.site.test/?' + host }),
      () => appendElement('script', { type: 'speculationrules', text: JSON.stringify({ prefetch: [{ urls: ['//' + host] }] }) }),
      ...['script', 'img', 'iframe', 'video'].map((tag) => () => appendElement(tag, { src: '//' + host })),
      ...['stylesheet', 'preconnect', 'dns-prefetch', 'prefetch'].map((rel) => () => appendElement('link', { rel, href: '//' + host })),
      () => {
        const urls = ['stun:' + host, 'turn:' + host, 'turn:' + host + '?transport=tcp'];
        const peer = new Peer({ iceServers: [{ urls, username: 'a', credential: 'b' }] });
        peer.createDataChannel('x');
        return peer.setLocalDescription();
      },
    ]);
    for (const attempt of attempts) Promise.resolve().then(attempt).catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, 2500))`),
  'site.test/bounce': (response, request) => createRedirectHandler(`//${request.url.split('?')[1]}/`)(response),
  'site.test/worker.js': 'const host = location.search.slice(1); fetch("//" + host); new WebSocket("wss://" + host)',
  'frame.site.test/': '<script>fetch("//" + location.search.slice(1))</script>',
});

test.each([
  ['http', ''],
  ['https', ''],
  ['http', '127.0.0.0/8,localhost,inside.site.test'],
])("over %s with allowHosts %j, a public page's script cannot reach a loopback canary", async (scheme, allowed) => {
  const { port, hits } = await startCanaryServer();
  monitorPackets();
  web.resolve = (name) => (name === 'inside.site.test' ? ['127.0.0.1'] : undefined);
  const hosts = [`127.0.0.1:${port}`, `localhost:${port}`, `[::1]:${port}`, `site.test:${port}`, 'inside.site.test'];
  web.handle = createSiteHandler(buildProbeRoutes(hosts));
  const { json } = await fetchWithBrowserCli(
    `${scheme}://site.test/`,
    allowed ? { LOOKGLASS_ALLOW_HOSTS: allowed } : {},
  );
  expect(json.markdown).toBe(RENDERED_TEXT.trim());
  expect(web.requests.map(({ url }) => url.host + url.pathname)).toEqual(
    expect.arrayContaining(['site.test/bounce', 'site.test/worker.js', 'frame.site.test/']),
  );
  expect([hits, web.requests.filter(({ localAddress }) => localAddress === '127.0.0.1')]).toEqual([[], []]);
  expect(web.lookups.filter((name) => !name.endsWith('site.test'))).toEqual([]);
});

test('a public page cannot navigate to a private host, though the user may read that host', async () => {
  const { url, requests } = await startServer((request, response) =>
    createFixedHandler(
      request.url === '/' ? buildAppShell('appendText(await (await fetch("/api")).text())') : 'Its own API.',
    )(request, response),
  );
  const env = { LOOKGLASS_ALLOW_HOSTS: '127.0.0.1' };
  web.handle = createSiteHandler({ 'site.test/': `<script>location = "${url}"</script>` });
  expect([(await fetchWithBrowserCli('http://site.test/', env)).json.reason, requests]).toEqual(['unsafe_address', []]);
  expect((await fetchWithBrowserCli(url, env)).json.markdown).toContain('Its own API.');
});

test('through a SOCKS proxy, there is no local DNS query and no direct connection', async () => {
  const { port, hits } = await startCanaryServer();
  const acceptWebSocket = createWebSocketHandler('Hello.');
  web.handle = createSiteHandler({
    ...buildProbeRoutes(['other.site.test', `${process.env.MOCK_NETWORK_ADDRESS}:${port}`]),
    'other.site.test/': (response, request) =>
      request.headers.upgrade ? acceptWebSocket(response, request) : response.end(),
  });
  const getLeaks = monitorPackets();
  for (const scheme of ['http', 'https']) {
    expect(
      (await fetchWithBrowserCli(`${scheme}://site.test/`, { LOOKGLASS_PROXY: web.socksUrl })).json.markdown,
    ).toContain(RENDERED_TEXT.trim());
  }
  expect([web.lookups, web.requests.filter(({ viaSocks }) => !viaSocks), hits]).toEqual([[], [], []]);
  expect(new Set(web.tunnels.map(({ host }) => host))).toEqual(
    new Set(['site.test', 'other.site.test', 'frame.site.test']),
  );
  expect(web.requests.some(({ headers }) => headers.upgrade === 'websocket')).toBe(true);
  expect(getLeaks()).toEqual({ udp: 0, failedTcp: 0, routed: '' });
});

test.each(['socks5', 'http'])(
  'with the %s proxy down, the failure is proxy and there is no direct connection',
  async (scheme) => {
    web.handle = createSiteHandler({ 'site.test/': buildAppShell() });
    const { code, json } = await fetchWithBrowserCli('https://site.test/', {
      LOOKGLASS_PROXY: `${scheme}://127.0.0.1:9`,
    });
    expect([code, json.reason, web.lookups, web.requests]).toEqual([3, 'proxy', [], []]);
  },
);

test('a page starts no other application and saves no file', async () => {
  const [home, bin] = [createTempDirectory(), createTempDirectory()];
  for (const name of ['xdg-open', 'xdg-email'])
    writeFileSync(join(bin, name), `#!/bin/sh\ntouch ${home}/ran`, { mode: 0o755 });
  const click = 'Object.assign(document.createElement("a"), { href: "/file", download: "file" }).click()';
  for (const code of [
    'location = "mailto:a@site.test"',
    'setInterval(() => { location = "mailto:a@site.test" }, 50)',
    'open("mailto:a@site.test")',
    'location = "/away"',
    'document.body.appendChild(document.createElement("iframe")).src = "mailto:a@site.test"',
    click,
  ]) {
    web.handle = createSiteHandler({
      'site.test/': buildAppShell(`setTimeout(() => { ${code} }, 50)`),
      'site.test/file': 'Saved.',
      'site.test/away': createRedirectHandler('mailto:a@site.test'),
    });
    const { json } = await fetchWithBrowserCli(
      'https://site.test/',
      { PATH: `${bin}:${process.env.PATH}`, LOOKGLASS_STORE: 'memory' },
      home,
    );
    expect([code, readdirSync(home, { recursive: true })]).toEqual([code, []]);
    if (!code.includes('/away')) expect(json.markdown).toBe(RENDERED_TEXT.trim());
  }
});

test.each([[undefined], ['SIGINT'], ['SIGTERM']])(
  'the CLI leaves no process or profile behind (signal: %s)',
  async (signal) => {
    const tempDirectory = createTempDirectory();
    const child = spawn(process.execPath, [CLI_PATH, ...FETCH_ARGS, 'https://site.test/'], {
      env: createCleanEnv(createTempDirectory(), { TMPDIR: tempDirectory }),
    });
    let runningPids = [];
    web.handle = createSiteHandler({
      'site.test/': (response) => {
        runningPids = listProcessesUnder(tempDirectory);
        if (signal) child.kill(signal);
        else response.end(buildAppShell());
      },
    });
    expect((await once(child, 'exit'))[0]).toBe({ SIGINT: 130, SIGTERM: 143 }[signal] ?? 0);
    expect(runningPids.length).toBeGreaterThan(0);
    await expect.poll(() => listProcessesUnder(tempDirectory), { timeout: 20_000 }).toEqual([]);
    expect(readdirSync(tempDirectory)).toEqual([]);
  },
);

test('the library reuses one browser, replaces one that crashed, and terminates it on close', async () => {
  const tempDirectory = createTempDirectory();
  vi.stubEnv('TMPDIR', tempDirectory);
  onTestFinished(() => vi.unstubAllEnvs());
  web.handle = createSiteHandler({ 'site.test/': `<p>${RENDERED_TEXT}` });
  const client = createWeb({ timeout: 90_000 });
  const fetchPage = async () => (await client.fetch('https://site.test/', { via: 'browser', noCache: true })).status;
  const listProfiles = () => readdirSync(tempDirectory).filter((name) => name.includes('profile'));
  expect(await fetchPage()).toBe('found');
  const first = listProfiles();
  expect([await fetchPage(), listProfiles()]).toEqual(['found', [first[0]]]);
  process.kill(Math.min(...listProcessesUnder(join(tempDirectory, first[0]))), 'SIGKILL');
  await expect.poll(listProfiles, { timeout: 20_000 }).toEqual([]);
  expect(await fetchPage()).toBe('found');
  await client.close();
  await expect
    .poll(() => [listProcessesUnder(tempDirectory), readdirSync(tempDirectory)], { timeout: 20_000 })
    .toEqual([[], []]);
});

test('an idle browser does not keep the process alive', async () => {
  const tempDirectory = createTempDirectory();
  web.handle = createSiteHandler({ 'site.test/': `<p>${RENDERED_TEXT}` });
  const script = `import { createWeb } from '${resolve('dist/index.js')}';
    const { status } = await createWeb({ timeout: 40_000 }).fetch('https://site.test/', { via: 'browser' });
    process.exitCode = status === 'found' ? 0 : 1;`;
  const options = { env: createCleanEnv(createTempDirectory(), { TMPDIR: tempDirectory }), timeout: 50_000 };
  const [code] = await once(spawn(process.execPath, ['--input-type=module', '-e', script], options), 'exit');
  expect([code, readdirSync(tempDirectory)]).toEqual([0, []]);
});

test('the default readers include the browser only once it is installed', async () => {
  const home = createTempDirectory();
  web.handle = createSiteHandler({ 'site.test/': buildAppShell() });
  const fetchPage = async () => (await runCli(['fetch', 'site.test', '--json', '--timeout', '90000'], { home })).json;
  expect(await fetchPage()).toMatchObject({ reason: 'needs_browser', attempts: [{ via: 'direct' }] });
  const modules = join(home, '.local/share/lookglass/browser/node_modules');
  mkdirSync(modules, { recursive: true });
  symlinkSync(resolve('node_modules/playwright-core'), join(modules, 'playwright-core'));
  expect(await fetchPage()).toMatchObject({ via: 'browser', markdown: RENDERED_TEXT.trim() });
});
