import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory } from '../../support/cli.ts';
import { startGateway } from '../../support/gateway.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';
import { createFixedHandler, startServer } from '../../support/server.ts';
import { startValkey } from '../../support/valkey.ts';

const COMPOSE = '/opt/lookglass-ci/compose/bin/docker-compose';
const VARIANTS = { plain: ['compose.yaml'], tor: ['compose.yaml', 'compose.tor.yaml'] };
const web = await startIsolatedNetwork();

function copyDeployDirectory() {
  const cwd = join(createTempDirectory(), 'deploy');
  cpSync('deploy', cwd, { recursive: true, filter: (path) => !path.endsWith('.env') });
  return cwd;
}
const generateSecrets = (cwd) => execFileSync(process.execPath, ['secrets.mjs', '2'], { cwd, stdio: 'ignore' });
const runComposeConfig = (cwd, variant) =>
  spawnSync(COMPOSE, [...VARIANTS[variant].flatMap((file) => ['-f', file]), 'config', '--format', 'json'], {
    cwd,
    encoding: 'utf8',
  });

function loadComposeProject(variant) {
  const cwd = copyDeployDirectory();
  generateSecrets(cwd);
  const { stdout, stderr } = runComposeConfig(cwd, variant);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

test('Compose requires the secrets, which are generated once with mode 600', () => {
  const cwd = copyDeployDirectory();
  expect(runComposeConfig(cwd, 'plain').stderr).toContain('run node deploy/secrets.mjs');
  generateSecrets(cwd);
  const secrets = readFileSync(join(cwd, '.env'), 'utf8');
  expect(new Set(secrets.match(/[\da-f]{48}/g)).size).toBe(5);
  expect(statSync(join(cwd, '.env')).mode & 0o777).toBe(0o600);
  generateSecrets(cwd);
  expect(readFileSync(join(cwd, '.env'), 'utf8')).toBe(secrets);
});

test.each(['plain', 'tor'])(
  '%s: only the gateway is published, on loopback, and every service has a health check',
  (variant) => {
    const services = Object.entries(loadComposeProject(variant).services);
    const published = services.flatMap(([name, { ports = [] }]) => ports.map(({ host_ip }) => [name, host_ip]));
    expect(published).toEqual([['gateway', '127.0.0.1']]);
    for (const [, { healthcheck, build }] of services) {
      const dockerfile =
        build && readFileSync(build.context.endsWith('tor') ? 'deploy/tor/Dockerfile' : build.dockerfile, 'utf8');
      expect(healthcheck?.test ?? dockerfile.match(/^USER (?!root|0).*^HEALTHCHECK/ms)).toBeTruthy();
    }
  },
);

test("the image's build step succeeds with only the copied files", () => {
  const cwd = createTempDirectory();
  const [stage] = readFileSync('deploy/Dockerfile', 'utf8').split(/\nFROM /);
  const copied = [...stage.matchAll(/^COPY (.*) \S+$/gm)].flatMap(([, paths]) => paths.split(' '));
  const allowed = readFileSync('deploy/Dockerfile.dockerignore', 'utf8').match(/(?<=^!).*/gm);
  expect(allowed.sort()).toEqual(copied.sort());
  for (const path of copied) cpSync(path, join(cwd, path), { recursive: true });
  symlinkSync(resolve('node_modules'), join(cwd, 'node_modules'));
  const built = spawnSync(process.execPath, stage.match(/^RUN node (.*)/m)[1].split(' '), { cwd, encoding: 'utf8' });
  expect(built).toMatchObject({ status: 0 });
});

test('tor: only Tor and the gateway are on an external network', () => {
  const { services, networks } = loadComposeProject('tor');
  const externalServices = Object.keys(services).filter((name) =>
    Object.keys(services[name].networks).some((each) => !networks[each].internal),
  );
  expect(externalServices.sort()).toEqual(['gateway', 'tor']);
  expect(services.searxng.volumes.map(({ source }) => source)).toEqual([expect.stringMatching(/searxng\.tor\.yml$/)]);
});

test.each(['plain', 'tor'])(
  '%s: the gateway works with its settings, a real store and mocks of the other services',
  async (variant) => {
    const { gateway, valkey } = loadComposeProject(variant).services;
    const store = await startValkey((port) => ['--port', port, ...valkey.command.slice(1)]);
    const hits = { results: [{ url: 'https://site.test/keys', title: 'Keys' }] };
    const mockService = await startServer(createFixedHandler(JSON.stringify(hits), 'application/json'));
    const ports = { valkey: store.port, searxng: mockService.port, crawl4ai: mockService.port, tor: 9050 };
    const rewriteToLoopback = (value) =>
      value.replace(/(valkey|searxng|crawl4ai|tor):\d+$/, (_, name) => `127.0.0.1:${ports[name]}`);
    const env = Object.fromEntries(
      Object.entries(gateway.environment).map(([name, value]) => [name, rewriteToLoopback(value)]),
    );
    const [token] = env.LOOKGLASS_GATEWAY_TOKENS.split(',');
    web.handle = (_url, ...exchange) => createFixedHandler('<p>Keys rotate every ninety days.</p>')(...exchange);

    const running = await startGateway({ env });
    const { callTool } = await running.connectClient({ token });
    expect((await running.getHealth(token)).status).toBe('ok');
    expect((await callTool('web_search', { query: 'keys' })).text).toContain('site.test/keys');
    expect((await callTool('web_fetch', { url: 'https://site.test/keys' })).text).toContain('ninety days');
    expect(web.requests.map(({ viaSocks }) => viaSocks)).toEqual([variant === 'tor']);
    expect(web.lookups.length > 0).toBe(variant === 'plain');
  },
);
