import { expect, test } from 'vitest';
import { createWeb, loadConfig, UsageError } from '../../../src/index.ts';
import { createFixedHandler, startServer } from '../../support/server.ts';

const circularObject = {};
circularObject.self = circularObject;

test.each([
  ['a promise of settings', () => createWeb(Promise.resolve({ proxy: 'socks5://127.0.0.1:9' })), /must be an object/],
  ['a Map of settings', () => createWeb(new Map([['proxy', 'socks5://127.0.0.1:9']])), /must be an object/],
  ['a URL for a group', () => createWeb({ searxng: new URL('http://127.0.0.1:9') }), /Did you mean searxng\.url/],
  ['a directory instead of options', () => loadConfig('/project'), /such as \{ cwd/],
  ['cwd as a URL', () => loadConfig({ cwd: new URL('file:///project') }), /such as \{ cwd/],
])('%s throws a UsageError instead of being ignored', (_name, createInstance, message) => {
  expect(createInstance).toThrow(UsageError);
  expect(createInstance).toThrow(message);
});

test.each([
  ['a BigInt', { page: 2n }, /^page must be .* of type BigInt\.$/],
  ['NaN', { page: Number.NaN }, /not NaN\.$/],
  ['a circular object', { find: circularObject }, /^find must be/],
  ['an object with no prototype', { noCache: Object.create(null) }, /^noCache must be true or false/],
  ['an AbortController as signal', { signal: new AbortController() }, /^signal must be/],
  ['a boolean as onProgress', { onProgress: true }, /^onProgress must be/],
  ['an array', [], /must be an object/],
  ['a very long name', { ['k'.repeat(9000)]: 1 }, /^Unknown option .{1,200}$/],
])('%s in the options rejects with a UsageError', async (_name, options, message) => {
  await expect(createWeb().fetch('not a URL', options)).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringMatching(message),
  });
});

test('a URL setting accepts a URL object', async () => {
  const proxy = await startServer(createFixedHandler('<p>Through the proxy.</p>'));
  const web = createWeb({ proxy: new URL(proxy.url) });
  expect((await web.fetch('http://site.test/')).markdown).toContain('Through the proxy.');
  await web.close();
});
