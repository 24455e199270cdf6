import { expect, test } from 'vitest';
import { resolveConfig } from '../../../src/config/settings.ts';
import { assertServiceIsProxied, getEgressId, selectProxy } from '../../../src/net/proxy-selection.ts';
import { createRequestSender } from '../../support/http.ts';
import { findClosedPort, startConnectProxy, startSocksProxy, startUnresponsiveProxy } from '../../support/proxies.ts';
import { createFixedHandler, startServer } from '../../support/server.ts';

test.each(['socks5', 'socks5h', 'socks'])('%s sends the hostname and the credentials to the proxy', async (scheme) => {
  const socks = await startSocksProxy((await startServer(createFixedHandler('hello'))).port);
  const result = await createRequestSender({ proxy: `${scheme}://me:p%40ss@${socks.host}` })('http://abc.onion/');
  expect(`${result.value.body}`).toBe('hello');
  expect(socks.tunnels).toEqual([{ host: 'abc.onion', port: 80, credentials: 'me:p@ss' }]);
});

test('isolateSites uses different credentials for each site', async () => {
  const socks = await startSocksProxy((await startServer(createFixedHandler('a'))).port);
  const sendRequest = createRequestSender({ proxy: socks.url, isolateSites: true });
  for (const host of ['a.example.com', 'b.example.com', 'one.github.io', 'two.github.io'])
    await sendRequest(`http://${host}/`);
  const passwords = socks.tunnels.map(({ credentials }) => credentials);
  expect([passwords[0] === passwords[1], new Set(passwords).size]).toEqual([true, 3]);
});

test.each([
  [4, 'network'],
  [5, 'network'],
  [2, 'proxy'],
  [0xf0, 'network'],
])('SOCKS reply %i is %s', async (replyCode, reason) => {
  expect(
    (await createRequestSender({ proxy: (await startSocksProxy(0, replyCode)).url })('http://site.test/')).reason,
  ).toBe(reason);
});

test.each([
  [407, 'proxy'],
  [501, 'proxy'],
  [500, 'network'],
  [502, 'network'],
])('CONNECT status %i is %s, without the password in the result', async (status, reason) => {
  const proxy = await startConnectProxy(status);
  const result = await createRequestSender({ proxy: `http://me:hunter2@${proxy.host}` })('https://site.test/');
  expect(result.reason).toBe(reason);
  expect(JSON.stringify(result)).not.toContain('hunter2');
  expect(proxy.tunnels).toEqual([{ url: 'site.test:443', credentials: `Basic ${btoa('me:hunter2')}` }]);
});

test.each(['socks5', 'http', 'https'])('makes no direct connection when the %s proxy is down', async (scheme) => {
  const site = await startServer(createFixedHandler('a'));
  const sendRequest = createRequestSender({
    proxy: `${scheme}://127.0.0.1:${await findClosedPort()}`,
    allowHosts: ['127.0.0.1'],
  });
  expect([(await sendRequest(site.url)).reason, site.connections()]).toEqual(['proxy', 0]);
});

test('reports a proxy failure for a server that does not speak SOCKS', async () => {
  const httpServer = await startServer(createFixedHandler('a'));
  expect(
    (await createRequestSender({ proxy: `socks5://127.0.0.1:${httpServer.port}` })('http://site.test/')).reason,
  ).toBe('proxy');
});

test('reports a proxy failure when the SOCKS greeting times out', async () => {
  const unresponsiveProxy = await startUnresponsiveProxy();
  expect((await createRequestSender({ proxy: unresponsiveProxy.url })('http://site.test/')).reason).toBe('proxy');
});

test('denies private IP literals and local hostnames behind a proxy', async () => {
  const socks = await startSocksProxy(0, 1);
  for (const url of ['http://127.0.0.1/', 'http://localhost/']) {
    expect((await createRequestSender({ proxy: socks.url })(url)).reason).toBe('unsafe_address');
  }
  expect(socks.tunnels).toEqual([]);
});

const SOCKS_PROXY = 'socks5://a.test:1';
const HTTP_PROXY = 'http://b.test:2';
const buildSystemProxySettings = (noProxy) => ({
  system: { httpsProxy: HTTP_PROXY, httpProxy: HTTP_PROXY, noProxy },
});

test.each([
  [{ proxy: SOCKS_PROXY }, 'https://site.test', SOCKS_PROXY],
  [{ proxy: SOCKS_PROXY, fetchProxy: HTTP_PROXY }, 'https://site.test', HTTP_PROXY],
  [{ proxy: SOCKS_PROXY, fetchProxy: 'direct' }, 'https://site.test', undefined],
  [{ searchProxy: SOCKS_PROXY }, 'https://site.test', undefined],
  [{ proxy: SOCKS_PROXY, ...buildSystemProxySettings(['*']) }, 'https://site.test', SOCKS_PROXY],
  [{ proxy: 'direct', ...buildSystemProxySettings() }, 'https://site.test', undefined],
  [buildSystemProxySettings(['.site.test']), 'https://docs.site.test', undefined],
  [buildSystemProxySettings(['SITE.test']), 'https://site.test', undefined],
  [buildSystemProxySettings(['site.test']), 'https://mysite.test', HTTP_PROXY],
  [buildSystemProxySettings(['site.test:8443']), 'https://site.test', HTTP_PROXY],
  [buildSystemProxySettings(['10.0.0.0/8']), 'http://10.1.1.1', undefined],
  [buildSystemProxySettings(['::1']), 'http://[::1]', undefined],
  [buildSystemProxySettings(['1']), 'http://8.8.8.1', HTTP_PROXY],
])('with %j, %s is fetched through %s', (options, url, proxy) => {
  expect(selectProxy(new URL(url), 'fetch', resolveConfig(options))).toBe(proxy);
});

test('connects to a configured local endpoint without the system proxy', () => {
  expect(
    selectProxy(new URL('http://127.0.0.1:8888'), 'search', resolveConfig(buildSystemProxySettings()), true),
  ).toBeUndefined();
});

test('gives each proxy a distinct egress id that omits the password', () => {
  const egressIds = ['direct', SOCKS_PROXY, 'socks5://me:hunter2@a.test:1', HTTP_PROXY].map((proxy) =>
    getEgressId(resolveConfig({ proxy }), 'fetch'),
  );
  expect([new Set(egressIds).size, egressIds.join().includes('hunter2')]).toEqual([4, false]);
});

test.each([
  [{ proxy: SOCKS_PROXY, searxng: { url: 'http://localhost:8888' } }, 'searxng', true],
  [{ proxy: SOCKS_PROXY, searxng: { url: 'unix:/run/searxng.sock' } }, 'searxng', true],
  [{ searchProxy: SOCKS_PROXY, custom: { command: ['a'] } }, 'custom', true],
  [{ proxy: SOCKS_PROXY, searxng: { url: 'http://localhost:8888', proxied: true } }, 'searxng', false],
  [{ fetchProxy: SOCKS_PROXY, searxng: { url: 'http://localhost:8888' } }, 'searxng', false],
  [{ proxy: SOCKS_PROXY, searxng: { url: 'https://searx.example.org' } }, 'searxng', false],
])('with %j, the proxy check for %s throws: %s', (options, service, shouldThrow) => {
  const assertion = expect(() => assertServiceIsProxied(resolveConfig(options), 'search', service));
  if (shouldThrow) assertion.toThrow(/fetchProxy/);
  else assertion.not.toThrow();
});
