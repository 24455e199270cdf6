import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { resolveConfig } from '../../../src/config/settings.ts';
import { createWeb } from '../../../src/index.ts';
import { openStore } from '../../../src/store/open-store.ts';
import { probeStore } from '../../../src/store/probe-store.ts';
import { CLI_PATH, createCleanEnv, createTempDirectory, runCli } from '../../support/cli.ts';
import { createFixedHandler, startPublicSiteProxy } from '../../support/server.ts';
import { defineStoreTests, HOUR_MS } from '../../support/store-suite.ts';
import { PASSWORD, startValkey } from '../../support/valkey.ts';

function connectStore(url) {
  const store = openStore(resolveConfig({ store: url }));
  onTestFinished(() => store.close());
  return store;
}

defineStoreTests(async () => connectStore((await startValkey()).url));

test.each([
  ['a wrong password', ({ port }) => `redis://:hunter2@127.0.0.1:${port}`, 'rejected the credentials'],
  ['no password', ({ port }) => `redis://127.0.0.1:${port}`, 'rejected the credentials'],
  ['a missing database', ({ url }) => `${url}/99`, 'no database'],
])('reports %s without printing the password', async (_name, buildUrl, cause) => {
  const { code, stdout, stderr } = await runCli(['cache'], { env: { LOOKGLASS_STORE: buildUrl(await startValkey()) } });
  expect([code, stderr]).toEqual([3, expect.stringContaining(cause)]);
  expect(stdout + stderr).not.toContain('hunter2');
});

test('reports a full server', async () => {
  const { url } = await startValkey((port) => ['--port', port, '--maxmemory', '1']);
  expect((await probeStore(connectStore(url))).message).toContain('is full');
});

test('hashes keys, isolates databases, and clears no foreign key', async () => {
  const { url, port } = await startValkey();
  const runRedisCli = (...args) =>
    `${execFileSync('redis-cli', ['--no-auth-warning', '-p', port, '-a', PASSWORD, '-n', 2, ...args])}`;
  const store = connectStore(`${url}/2`);
  runRedisCli('set', 'foreign', '1');
  await store.set('cache', 'http://secret.test/', 'value', HOUR_MS);
  expect(runRedisCli('keys', 'lookglass*')).toMatch(/^lookglass:v1:cache:[\da-f]{32}\n$/);
  expect(await connectStore(url).get('cache', 'http://secret.test/')).toBeUndefined();
  await store.clear('cache');
  expect(runRedisCli('keys', '*')).toBe('foreign\n');
});

test('TLS works, and only with a certificate that is trusted', async () => {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(createTempDirectory(), name));
  const subject = ['-subj', '/CN=valkey', '-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...subject, '-keyout', key, '-out', cert], {
    stdio: 'ignore',
  });
  const tls = ['--tls-key-file', key, '--tls-cert-file', cert, '--tls-auth-clients', 'no'];
  const { url } = await startValkey((port) => ['--port', 0, '--tls-port', port, ...tls]);
  const env = { LOOKGLASS_STORE: url.replace('valkey:', 'valkeys:') };
  expect((await runCli(['cache'], { env: { ...env, NODE_EXTRA_CA_CERTS: cert } })).code).toBe(0);
  expect((await runCli(['cache'], { env })).stderr).toContain('certificate is not trusted');
});

test('treats a hung server as down, falls back to in-process locks, and reconnects when it responds', async () => {
  const valkey = await startValkey();
  const store = connectStore(valkey.url);
  await store.set('cache', 'key', 'value', HOUR_MS);
  valkey.signal('SIGSTOP');
  for (let attempt = 0; attempt < 200; attempt++)
    await expect(store.get('cache', 'key')).rejects.toThrow('does not respond');
  expect([await store.tryLock('lock', HOUR_MS), await store.tryLock('lock', HOUR_MS)]).toEqual([true, false]);
  valkey.signal('SIGCONT');
  await expect.poll(() => store.get('cache', 'key'), { timeout: 30_000 }).toBe('value');
});

test('a fetch with a short timeout succeeds while the server hangs', async () => {
  const valkey = await startValkey();
  const handleRequest = createFixedHandler('Keys rotate every ninety days.', 'text/plain');
  const site = await startPublicSiteProxy((_url, ...exchange) => handleRequest(...exchange));
  const web = createWeb({ store: valkey.url, proxy: site.url });
  onTestFinished(() => web.close());
  await web.fetch('http://site.test/first');
  valkey.signal('SIGSTOP');
  // The timeout is shorter than the 2 s after which a silent server counts as down.
  expect(await web.fetch('http://site.test/second', { timeout: 1500 })).toMatchObject({ status: 'found' });
});

test.runIf(process.env.MOCK_NETWORK_DIR)('connects to a hostname that has only an IPv6 address', async () => {
  // The resolver returns IPv6 addresses only if the network namespace has one besides ::1.
  execFileSync('ip', ['address', 'add', 'fd00::1/128', 'dev', 'lo', 'nodad']);
  onTestFinished(() => void execFileSync('ip', ['address', 'delete', 'fd00::1/128', 'dev', 'lo']));
  const { url } = await startValkey((port) => ['--port', port, '--bind', '::1']);
  const hostsFile = join(createTempDirectory(), 'hosts');
  writeFileSync(hostsFile, '::1 valkey.test\n');
  const script = 'mount --bind "$1" /etc/hosts && exec "$2" "$3" cache';
  const env = createCleanEnv(createTempDirectory(), { LOOKGLASS_STORE: url.replace('127.0.0.1', 'valkey.test') });
  const args = ['--mount', 'sh', '-c', script, 'sh', hostsFile, process.execPath, CLI_PATH];
  expect(`${execFileSync('unshare', args, { env })}`).toContain('valkey.test');
});

test('an open connection does not keep the stdio server alive', async () => {
  const { url } = await startValkey();
  const call = { name: 'web_fetch', arguments: { url: 's0000000' } };
  const stdin = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: call })}\n`;
  expect((await runCli(['mcp'], { stdin, env: { LOOKGLASS_STORE: url } })).code).toBe(0);
});
