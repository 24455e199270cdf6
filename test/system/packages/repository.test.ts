import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTempDirectory, runCli } from '../../support/cli.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';
import { createRegistryHandler, writeFiles } from '../../support/registries.ts';

const network = await startIsolatedNetwork();
const REGISTRY = 'https://registry.site.test';
const TAG = 'acme@1.0.0';
const manifest = {
  name: 'acme',
  version: '1.0.0',
  repository: { url: 'git+https://github.com/acme/tools.git', directory: 'packages/acme' },
};
const files = { 'README.md': '# Acme\n\nAcme opens connection pools.', 'index.d.ts': '' };
const REPOSITORY_FILES = {
  'docs/proxies.md': '# Proxies\n\nSet ACME_PROXY to tunnel through a corporate proxy.',
  'docs/ja/proxies.md': '# corporate proxy tunnel',
  'packages/acme/CHANGELOG.md': '# 1.0.0\n\nFirst release.',
  'packages/other/README.md': '# corporate proxy tunnel',
};
const QUESTION = ['--query', 'tunnel through a corporate proxy'];

async function serveRelease({ tag = TAG, apiStatus = 200, isPrivate = false } = {}) {
  const handleRegistry = await createRegistryHandler(REGISTRY, [
    { type: 'npm', name: 'acme', version: '1.0.0', files, manifest },
  ]);
  const tree = Object.keys(REPOSITORY_FILES).map((path) => ({ path, type: 'blob', mode: '100644' }));
  const gitHubRequests = [];
  network.handle = (url, request, response) => {
    if (url.origin === REGISTRY) return handleRegistry(request, response);
    gitHubRequests.push({ host: url.host, authorization: request.headers.authorization });
    const path = decodeURIComponent(url.pathname);
    const isTree = url.host === 'api.github.com' && path === `/repos/acme/tools/git/trees/${tag}`;
    if (isTree) return response.writeHead(apiStatus).end(JSON.stringify({ tree }));
    const text = isPrivate ? undefined : REPOSITORY_FILES[path.replace(`/acme/tools/${tag}/`, '')];
    response.writeHead(text ? 200 : 404).end(text);
  };
  return gitHubRequests;
}

const fetchText = async (args, { env, ...options } = {}) =>
  (await runCli(['fetch', ...args], { ...options, env: { npm_config_registry: `${REGISTRY}/npm/`, ...env } })).stdout;

test('a manual that the archive lacks comes from the release tag, and the token reads no file', async () => {
  const requests = await serveRelease();
  const text = await fetchText(['pkg:npm/acme@1.0.0', ...QUESTION], { env: { LOOKGLASS_GITHUB_TOKEN: 'token' } });
  expect(text).toContain(`the repository at ${TAG}.`);
  expect(text.match(/^## .*/gm)).toEqual(['## docs/proxies.md:3 (repository) · Proxies']);
  expect(requests.filter(({ host, authorization }) => authorization && host !== 'api.github.com')).toEqual([]);
  expect(await fetchText(['pkg:npm/acme@1.0.0#CHANGELOG.md'])).toContain('First release.');
});

test('the token does not list a private repository that a package names', async () => {
  await serveRelease({ isPrivate: true });
  const text = await fetchText(['pkg:npm/acme@1.0.0#docs'], { env: { LOOKGLASS_GITHUB_TOKEN: 'token' } });
  expect(text).toContain('no such file');
  expect(text).not.toContain('proxies.md');
});

test('the repository is not requested if the archive answers', async () => {
  const requests = await serveRelease();
  expect(await fetchText(['pkg:npm/acme@1.0.0', '--query', 'connection pools'])).toContain('opens connection pools');
  expect(requests).toEqual([]);
});

test.each([
  ['has no tag, the default branch is not read', { tag: 'main' }, 'Its repository has no tag for this version'],
  ['fails, the result says so', { apiStatus: 500 }, 'Its repository, which may have a manual, was not read'],
])('if the repository %s', async (_name, options, expected) => {
  await serveRelease(options);
  const text = await fetchText(['pkg:npm/acme@1.0.0', ...QUESTION]);
  expect(text).toContain(expected);
  expect(text).not.toContain('ACME_PROXY');
});

test.each([
  ['the default registry', {}, true],
  ['another registry', { resolved: 'https://private.site.test/acme/-/acme-1.0.0.tgz' }, false],
])('an installed copy from %s without an answer', async (_name, lockFields, isRepositoryRead) => {
  const requests = await serveRelease();
  const cwd = createTempDirectory();
  writeFiles(join(cwd, 'node_modules/acme'), { ...files, 'package.json': manifest });
  writeFiles(cwd, {
    'package.json': { dependencies: { acme: '1' } },
    'package-lock.json': {
      lockfileVersion: 3,
      packages: { '': {}, 'node_modules/acme': { version: '1.0.0', ...lockFields } },
    },
  });
  expect((await fetchText(['pkg:npm/acme', ...QUESTION], { cwd })).includes('ACME_PROXY')).toBe(isRepositoryRead);
  expect(requests.length > 0).toBe(isRepositoryRead);
});
