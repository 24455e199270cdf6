import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { getUserConfigPath, loadConfig } from '../../../src/config/load.ts';
import { parseSettings, resolveConfig, SETTING_KEYS } from '../../../src/config/settings.ts';
import { UsageError } from '../../../src/core/result.ts';
import { createCleanEnv, createTempDirectory } from '../../support/cli.ts';

function loadTestConfig({ file, env, overrides }) {
  const home = createTempDirectory();
  const path = join(home, '.config/lookglass/config.json');
  mkdirSync(dirname(path), { recursive: true });
  if (file !== undefined) writeFileSync(path, file);
  return resolveConfig(loadConfig({ cwd: home, env: createCleanEnv(home, env), overrides }));
}

const PROXY = 'socks5://127.0.0.1:9050';

test.each([
  ['plain', `{"proxy":"${PROXY}"}`],
  ['a byte-order mark and CRLF', `\ufeff{\r\n\t"proxy": "${PROXY}"\r\n}\r\n`],
  ['comments and a trailing comma', `// Tor\n{ /* searches and pages */ "proxy": " ${PROXY}/ ", }`],
  ['UTF-16 from PowerShell', Buffer.from(`\ufeff{"proxy":"${PROXY}"}\r\n`, 'utf16le')],
])('a settings file is parsed: %s', (_name, file) => {
  expect(loadTestConfig({ file }).proxy).toBe(PROXY);
});

test.each([
  [{ file: '{\n"proxy": socks }' }, /config\.json is not valid JSON: \w+ on line 2/],
  [{ file: '[]' }, /config\.json must be an object/],
  [{ file: '{"proxi": "a"}' }, /"proxi" in .*config\.json\. Did you mean proxy\?/],
  [{ file: '{"searxng": {"uri": "a"}}' }, /Did you mean searxng\.url\?/],
  [{ file: '{"searxng": "http://localhost:8888"}' }, /Did you mean searxng\.url\?/],
  [{ file: `{"proxy": "${PROXY}",\n"proxy": "direct"}` }, /sets "proxy" twice \(line 2\)/],
  [{ file: '{"timeout": "soon"}' }, /timeout in .*config\.json must be an integer .*, not "soon"/],
  [{ file: '{"proxy": ""}' }, /proxy in .* must be/],
  [{ env: { LOOKGLASS_PROXY: 'sock5://127.0.0.1:9050' } }, /proxy in LOOKGLASS_PROXY must be/],
  [{ env: { LOOKGLASS_PROXY: 'sock5://me:hunter2@host' } }, /"direct"\.$/],
  [{ env: { LOOKGLASS_PROXI: PROXY } }, /Did you mean LOOKGLASS_PROXY\?/],
  [{ env: { LOOKGLASS_SOCKS_PROXY: PROXY } }, /Did you mean LOOKGLASS_PROXY\?/],
  [{ env: { LOOKGLASS_SEARXNG: 'http://s.test' } }, /Did you mean LOOKGLASS_SEARXNG_URL\?/],
  [{ env: { LOOKGLASS_TAVILY_API_KEY: 'k' } }, /Did you mean LOOKGLASS_TAVILY_KEY\?/],
  [{ env: { LOOKGLASS_SEARCH_PROVIDER: 'exa' } }, /Did you mean LOOKGLASS_PROVIDERS\?/],
  [{ env: { LOOKGLASS_PROXY: 'host:1080:me:hunter2' } }, /"direct"\.$/],
  [{ env: { HTTPS_PROXY: 'socks4://127.0.0.1:1' } }, /in HTTPS_PROXY must be/],
  [{ env: { LOOKGLASS_PROVIDERS: 'brave,google' } }, /providers in LOOKGLASS_PROVIDERS must be .*duckduckgo/],
  [{ env: { LOOKGLASS_ALLOW_HOSTS: '10.0.0.0/33' } }, /allowHosts in LOOKGLASS_ALLOW_HOSTS/],
  [{ env: { LOOKGLASS_ISOLATE_SITES: '1' } }, /without Tor/],
])('%j is rejected, and the error names its key and origin', (input, message) => {
  expect(() => loadTestConfig(input)).toThrow(message);
});

test('Kubernetes service variables are not reported as misspelled', () => {
  const env = { LOOKGLASS_SEARXNG_SERVICE_HOST: '10.0.0.1', LOOKGLASS_SEARXNG_PORT: 'tcp://10.0.0.1:8080' };
  expect(loadTestConfig({ env })['searxng.url']).toBeUndefined();
});

test('layers merge key by key', () => {
  const config = loadTestConfig({
    file: '{"timeout": 1, "retries": 1, "limits": {"body": 1, "pdf": 1}}',
    env: { LOOKGLASS_TIMEOUT: '2', LOOKGLASS_RETRIES: '2', LOOKGLASS_LIMITS_PDF: '2', LOOKGLASS_SIZE: '' },
    overrides: { timeout: 3 },
  });
  expect(config).toMatchObject({
    timeout: 3,
    retries: 2,
    'limits.body': 1,
    'limits.pdf': 2,
    size: 'm',
    store: 'files',
  });
});

test('proxy overrides fetchProxy from a lower layer, but not from a higher layer', () => {
  expect(
    loadTestConfig({ file: '{"fetchProxy": "direct"}', env: { LOOKGLASS_PROXY: PROXY } }).fetchProxy,
  ).toBeUndefined();
  const config = loadTestConfig({ file: `{"proxy": "${PROXY}"}`, env: { LOOKGLASS_FETCH_PROXY: 'direct' } });
  expect(config).toMatchObject({ proxy: PROXY, fetchProxy: 'direct' });
});

test.each([
  [{ https_proxy: 'a.test:1' }, 'http://a.test:1', 'http://a.test:1'],
  [{ HTTPS_PROXY: 'http://a.test:1', HTTP_PROXY: 'http://b.test:2' }, 'http://a.test:1', 'http://b.test:2'],
  [{ ALL_PROXY: PROXY }, PROXY, PROXY],
  [{ HTTPS_PROXY: 'nonsense://', LOOKGLASS_PROXY: PROXY }, undefined, undefined],
])('%j gives the system proxies %s and %s', (env, https, http) => {
  const config = loadTestConfig({ env });
  expect([config['system.httpsProxy'], config['system.httpProxy']]).toEqual([https, http]);
});

test('GITHUB_TOKEN is ignored, and the library defaults to the memory store', () => {
  expect(loadTestConfig({ env: { GITHUB_TOKEN: 'a' } })['github.token']).toBeUndefined();
  expect(resolveConfig({}).store).toBe('memory');
});

test('any value is either rejected with a one-line UsageError or parsed idempotently', async () => {
  const valueArbitrary = fc.oneof(fc.jsonValue(), fc.webUrl(), fc.domain(), fc.ipV6());
  await fc.assert(
    fc.property(fc.constantFrom(...SETTING_KEYS), valueArbitrary, (key, input) => {
      let settings;
      try {
        settings = parseSettings({ [key]: input }, 'here');
      } catch (error) {
        expect([error instanceof UsageError, error.message.includes('\n')]).toEqual([true, false]);
        return;
      }
      expect(parseSettings(settings, 'here')).toEqual(settings);
    }),
    { seed: 3, numRuns: 2000 },
  );
});

test('a file that is nested too deeply throws a UsageError', () => {
  expect(() => loadTestConfig({ file: '['.repeat(200_000) })).toThrow(UsageError);
});

test.each(['', '.'])("with HOME=%j, the user's config path is not relative to the working directory", (home) => {
  vi.stubEnv('HOME', home);
  onTestFinished(() => vi.unstubAllEnvs());
  expect(isAbsolute(getUserConfigPath({ HOME: home }))).toBe(true);
});
