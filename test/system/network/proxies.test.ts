// Runs every feature that uses the network through each kind of proxy. The isolated network records each DNS query and
// the source address of each request, and the kernel counts packets to any other destination.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { defaultUrl } from 'registry-url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { resolveConfig } from '../../../src/config/settings.ts';
import { downloadModel } from '../../../src/models/install-model.ts';
import { buildAppShell, monitorPackets } from '../../support/browser.ts';
import { createTempDirectory, runCli } from '../../support/cli.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';
import { findClosedPort } from '../../support/proxies.ts';

const network = await startIsolatedNetwork();
const REGISTRY_HOST = new URL(defaultUrl).hostname;
/** The isolated network treats requests from this address as proxied. */
const PROXY_SOURCE_ADDRESS = '127.0.0.77';

const buildSearchCase = (providers, env) => [['search', 'query'], { LOOKGLASS_PROVIDERS: providers, ...env }];
const buildSourceCase = (name) => [['search', 'query', '--source', name]];
const buildFetchCase = (url, env) => [['fetch', url], env];
const buildReaderCase = (name, env) => buildFetchCase('https://site.test/', { LOOKGLASS_READERS: name, ...env });

/** Each case is [expected host, CLI arguments, environment]. */
const CLI_CASES = [
  ['html.duckduckgo.com', ...buildSearchCase('duckduckgo')],
  ['search.brave.com', ...buildSearchCase('brave')],
  ['api.search.brave.com', ...buildSearchCase('brave', { LOOKGLASS_BRAVE_KEY: 'key' })],
  ['mcp.exa.ai', ...buildSearchCase('exa')],
  ['search.parallel.ai', ...buildSearchCase('parallel')],
  ['api.tavily.com', ...buildSearchCase('tavily')],
  ['searx.site.test', ...buildSearchCase('searxng', { LOOKGLASS_SEARXNG_URL: 'https://searx.site.test' })],
  ['en.wikipedia.org', ...buildSourceCase('wikipedia')],
  ['api.stackexchange.com', ...buildSourceCase('stackoverflow')],
  ['api.github.com', ...buildSourceCase('github')],
  [REGISTRY_HOST, ...buildSourceCase('npm')],
  ['site.test', ...buildFetchCase('https://site.test/')],
  ['site.test', ...buildFetchCase('http://site.test/')],
  ['api.github.com', ...buildFetchCase('https://github.com/a/b/issues/1')],
  ['raw.githubusercontent.com', ...buildFetchCase('https://github.com/a/b/blob/main/c.js')],
  ['api.stackexchange.com', ...buildFetchCase('https://stackoverflow.com/questions/1')],
  ['en.wikipedia.org', ...buildFetchCase('https://en.wikipedia.org/wiki/A')],
  [REGISTRY_HOST, ...buildFetchCase('https://www.npmjs.com/package/a')],
  ['arxiv.org', ...buildFetchCase('https://arxiv.org/abs/1707.08567')],
  [REGISTRY_HOST, ...buildFetchCase('pkg:npm/a@1.0.0')],
  ['docs.site.test', ['search', 'query', '--site', 'docs.site.test']],
  ['crawl.site.test', ...buildReaderCase('crawl4ai', { LOOKGLASS_CRAWL4AI_URL: 'https://crawl.site.test' })],
  ['api.tavily.com', ...buildReaderCase('tavily')],
  ['r.jina.ai', ...buildReaderCase('jina')],
  ['web.archive.org', ...buildReaderCase('archive')],
  ['cdn.site.test', ...buildReaderCase('browser')],
];
const DOCTOR_ENV = { LOOKGLASS_READERS: 'direct,browser,jina,tavily,archive', LOOKGLASS_GITHUB_TOKEN: 'token' };
const NPM_ENV = { npm_config_cafile: process.env.NODE_EXTRA_CA_CERTS, npm_config_fetch_retries: '0' };
const HOSTS = [
  ...CLI_CASES.map(([host]) => host),
  'github.com',
  'stackoverflow.com',
  'www.npmjs.com',
  'example.com',
  'huggingface.co',
];

/** The proxy resolves hostnames from its own hosts file, so any DNS query must come from lookglass. */
async function startProxyProcess(scheme, buildCommand) {
  const [directory, port] = [createTempDirectory(), await findClosedPort()];
  writeFileSync(
    join(directory, 'hosts'),
    HOSTS.map((host) => `${process.env.MOCK_NETWORK_ADDRESS} ${host}\n`).join(''),
  );
  const script = 'mount --bind "$0/hosts" /etc/hosts && exec "$@"';
  const child = spawn('unshare', ['--mount', 'sh', '-c', script, directory, ...buildCommand(port, directory)], {
    stdio: 'ignore',
  });
  onTestFinished(() => child.kill('SIGKILL'));
  await vi.waitFor(() => once(connect(port, '127.0.0.1').end(), 'connect'), 10_000);
  return `${scheme}://me:secret@127.0.0.1:${port}`;
}

const PROXIES = {
  'a mock SOCKS server': () => network.socksUrl,
  microsocks: () =>
    startProxyProcess('socks5', (port) =>
      `microsocks -i 127.0.0.1 -p ${port} -b ${PROXY_SOURCE_ADDRESS} -u me -P secret`.split(' '),
    ),
  tinyproxy: () =>
    startProxyProcess('http', (port, directory) => {
      writeFileSync(
        join(directory, 'conf'),
        `Port ${port}\nListen 127.0.0.1\nBind ${PROXY_SOURCE_ADDRESS}\nBasicAuth me secret\nTimeout 30\n`,
      );
      return ['tinyproxy', '-d', '-c', join(directory, 'conf')];
    }),
};

test.each(Object.keys(PROXIES))('makes no DNS query or direct connection through %s', async (name) => {
  const proxy = await PROXIES[name]();
  const runProxied = (args, env) => runCli(args, { env: { LOOKGLASS_PROXY: proxy, ...env } });
  const script = buildAppShell("await fetch('https://cdn.site.test/data').catch(() => {})");
  network.handle = ({ host }, _request, response) =>
    host === 'site.test'
      ? response.writeHead(200, { 'content-type': 'text/html' }).end(script)
      : response.writeHead(404).end();
  const expectRequestToHost = async (host, action) => {
    const startIndex = network.requests.length;
    await action();
    expect(network.requests.slice(startIndex).map(({ url }) => url.hostname)).toContain(host);
  };
  const getLeakedPackets = monitorPackets();
  for (const [host, args, env] of CLI_CASES) await expectRequestToHost(host, () => runProxied(args, env));
  await expectRequestToHost('r.jina.ai', () => runProxied(['doctor'], DOCTOR_ENV));
  await expectRequestToHost(REGISTRY_HOST, () => runProxied(['install', 'valkey'], NPM_ENV));
  await expectRequestToHost('huggingface.co', () => downloadModel('rerank', resolveConfig({ proxy })));
  expect(network.lookups).toEqual([]);
  expect(network.requests.filter(({ viaSocks }) => !viaSocks)).toEqual([]);
  expect(getLeakedPackets()).toEqual({ udp: 0, failedTcp: 0, routed: '' });
});

test.each(['socks5', 'http'])(
  'fails every call and makes no direct connection when the %s proxy is down',
  async (scheme) => {
    const proxy = `${scheme}://127.0.0.1:${await findClosedPort()}`;
    const runProxied = (args, env) => runCli([...args, '--json'], { env: { LOOKGLASS_PROXY: proxy, ...env } });
    const getLeakedPackets = monitorPackets();
    for (const [host, args, env] of [...CLI_CASES, ['the keyless chain', ['search', 'query']]]) {
      const { code, json } = await runProxied(args, env);
      expect([host, code, json.reason]).toEqual([host, 3, 'proxy']);
    }
    expect((await runProxied(['doctor'], DOCTOR_ENV)).json.findings[0]).toMatchObject({
      check: 'proxy',
      status: 'fault',
    });
    expect((await downloadModel('rerank', resolveConfig({ proxy }))).reason).toBe('proxy');
    const install = await runCli(['install', 'valkey'], {
      env: { LOOKGLASS_PROXY: proxy, ...NPM_ENV },
    });
    expect(install.code).toBe(3);
    expect([network.lookups, network.requests]).toEqual([[], []]);
    expect(getLeakedPackets()).toMatchObject({ udp: 0, routed: '' });
  },
);

test('tunnels TLS through an HTTPS proxy', async () => {
  const readPemFile = (name) => readFileSync(join(process.env.MOCK_NETWORK_DIR, `${name}.pem`));
  const server = createServer({ key: readPemFile('key'), cert: readPemFile('cert') }).on(
    'connect',
    (_request, client) => {
      const site = connect(
        { host: process.env.MOCK_NETWORK_ADDRESS, port: 443, localAddress: PROXY_SOURCE_ADDRESS },
        () => client.write('HTTP/1.1 200 OK\r\n\r\n'),
      );
      client
        .on('error', () => {})
        .pipe(site.on('error', () => {}))
        .pipe(client);
    },
  );
  await once(server.listen(0, process.env.MOCK_NETWORK_ADDRESS), 'listening');
  onTestFinished(() => server.close());
  network.handle = (_url, _request, response) =>
    response.writeHead(200, { 'content-type': 'text/plain' }).end('Words.');
  const { json } = await runCli([
    'fetch',
    'site.test',
    '--json',
    '--proxy',
    `https://proxy.site.test:${server.address().port}`,
  ]);
  expect([json.markdown, network.requests[0].viaSocks, [...new Set(network.lookups)]]).toEqual([
    'Words.',
    true,
    ['proxy.site.test'],
  ]);
});
