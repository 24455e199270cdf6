import { expect, onTestFinished, test, vi } from 'vitest';
import { createWeb } from '../../../src/index.ts';
import { createTempDirectory } from '../../support/cli.ts';
import { startIsolatedNetwork } from '../../support/isolated-network.ts';
import { createRegistryHandler } from '../../support/registries.ts';

const network = await startIsolatedNetwork();
const REGISTRY = 'https://registry.site.test';
const API_PATH = '/repos/acme/tools';
const createRelease = (tag, body) => ({ tag_name: tag, body, published_at: '2024-03-01T00:00:00Z' });

/** Serves two releases of `pool`, which is in a monorepo, and GitHub's `routes` by path and query. */
async function startServices(routes) {
  const manifest = { repository: { url: 'git+https://github.com/acme/tools.git', directory: 'packages/pool' } };
  const releases = ['1.0.0', '2.0.0'].map((version) => ({
    type: 'npm',
    name: 'pool',
    version,
    manifest,
    files: { 'README.md': '# pool' },
  }));
  const handleRegistry = await createRegistryHandler(REGISTRY, releases);
  network.handle = (url, request, response) => {
    if (url.origin === REGISTRY) return handleRegistry(request, response);
    const body = routes[decodeURIComponent(url.pathname) + url.search] ?? 404;
    if (typeof body === 'number') return response.writeHead(body).end();
    response.writeHead(200).end(typeof body === 'string' ? body : JSON.stringify(body));
  };
  vi.stubEnv('HOME', createTempDirectory());
  const web = createWeb({
    npm: { registry: `${REGISTRY}/npm/` },
    github: { token: 'secret' },
    retries: 0,
    hostDelay: 0,
  });
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await web.close();
  });
  return web;
}

test("reads the package's changelog from the repository at the release tag", async () => {
  const paths = ['CHANGELOG.md', 'packages/other/CHANGELOG.md', 'packages/pool/CHANGELOG.md'];
  const web = await startServices({
    [`${API_PATH}/git/trees/pool@2.0.0?recursive=1`]: { tree: paths.map((path) => ({ type: 'blob', path })) },
    ...Object.fromEntries(
      paths.map((path) => [`/acme/tools/pool@2.0.0/${path}`, `## 2.0.0\nText of ${path}.\n## 1.0.0\nFirst.`]),
    ),
  });
  const { markdown } = await web.fetch('pkg:npm/pool@1.0.0..2.0.0');
  expect(markdown.match(/Text of .*/g)).toEqual(['Text of packages/pool/CHANGELOG.md.']);
  expect(markdown).toContain('in the repository at pool@2.0.0: 1 release.');
});

test("without a changelog, reads the package's GitHub releases on all pages, without the token", async () => {
  const otherReleases = Array.from({ length: 99 }, (_, index) => createRelease(`other@1.${index}.0`, 'Unrelated.'));
  const web = await startServices({
    [`${API_PATH}/releases?per_page=100&page=1`]: [
      createRelease('pool@2.0.0', '## Breaking\r\n- Remove stop.'),
      ...otherReleases,
    ],
    [`${API_PATH}/releases?per_page=100&page=2`]: [
      createRelease('pool@1.5.0', 'Add close.'),
      createRelease('pool@1.0.0', 'First.'),
    ],
  });
  const { markdown } = await web.fetch('pkg:npm/pool@1.0.0..2.0.0');
  expect(markdown).toMatch(
    /2 releases\.\n\n## Breaking changes.*Remove stop.*## 1\.5\.0 \(2024-03-01\)\n\nAdd close\.$/s,
  );
  expect(markdown).not.toContain('Unrelated');
  const releaseRequests = network.requests.filter(({ url }) => url.pathname.endsWith('/releases'));
  expect(releaseRequests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
});

test.each([
  [503, 'could_not_look'],
  [[], 'nothing'],
])('the response %j for the releases gives %s', async (response, status) => {
  const web = await startServices({ [`${API_PATH}/releases?per_page=100&page=1`]: response });
  expect(await web.fetch('pkg:npm/pool@1.0.0..2.0.0')).toMatchObject({ status });
});

test("#A..B on a repository's list of releases reaches beyond its first ten", async () => {
  const releases = Array.from({ length: 30 }, (_, index) =>
    createRelease(`v1.${30 - index}.0`, `Change ${30 - index}.`),
  );
  const web = await startServices({ [`${API_PATH}/releases?per_page=100&page=1`]: releases });
  const { markdown } = await web.fetch('https://github.com/acme/tools/releases#1.2.0..1.4.0');
  expect(markdown.match(/Change \d+/g)).toEqual(['Change 4', 'Change 3']);
});
