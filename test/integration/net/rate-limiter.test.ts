import { expect, onTestFinished, test, vi } from 'vitest';
import { createTempDirectory } from '../../support/cli.ts';
import { buildArticle, createTestWeb, sendHtml, sendRedirect, startMockSites } from '../../support/fetch.ts';

test('limits concurrent requests per host without blocking other hosts', async () => {
  const pendingResponses = [];
  const { web } = await startMockSites(({ host }, response) =>
    host === 'slow.test' ? pendingResponses.push(response) : sendHtml(response, buildArticle()),
  );
  const pages = Array.from({ length: 6 }, (_, index) => web.fetch(`http://slow.test/${index}`));
  const waitForRequestCount = (count) =>
    vi.waitFor(() => expect(pendingResponses).toHaveLength(count), { timeout: 20_000 });
  await waitForRequestCount(4);
  expect((await web.fetch('http://slow.test/queued', { timeout: 100 })).reason).toBe('timeout');
  expect([(await web.fetch('http://quick.test/')).status, pendingResponses.length]).toEqual(['found', 4]);
  for (const response of pendingResponses.splice(0)) sendHtml(response, buildArticle());
  await waitForRequestCount(2);
  for (const response of pendingResponses) sendHtml(response, buildArticle());
  expect((await Promise.all(pages)).map(({ status }) => status)).toEqual(Array(6).fill('found'));
});

test('applies a long Retry-After to every instance that shares the store', async () => {
  const settings = { store: 'files', storeDir: createTempDirectory(), retries: 2 };
  const { web, proxy, requests } = await startMockSites(
    ({ host }, response) =>
      sendHtml(response, buildArticle(), host === 'site.test' ? 429 : 200, { 'retry-after': '120' }),
    settings,
  );
  expect((await web.fetch('http://site.test/a')).reason).toBe('rate_limited');
  const otherWeb = createTestWeb({ ...settings, proxy });
  expect(await otherWeb.fetch('http://www.site.test/b')).toMatchObject({
    reason: 'rate_limited',
    message: expect.stringMatching(/^www\.site\.test is rate limited\. The cooldown ends in (1\d\d s|2 min)/),
  });
  expect(requests).toHaveLength(1);
  expect((await otherWeb.fetch('http://calm.test/')).status).toBe('found');
});

test('applies the cooldown of a redirect target, but not to the redirecting host', async () => {
  const { web, requests } = await startMockSites(({ host, pathname }, response) => {
    if (host === 'site.test') sendHtml(response, buildArticle(), 429, { 'retry-after': '120' });
    else if (pathname === '/own') sendHtml(response, buildArticle());
    else sendRedirect(response, `http://site.test${pathname}`);
  });
  for (const path of ['a', 'b']) expect((await web.fetch(`http://short.test/${path}`)).reason).toBe('rate_limited');
  expect((await web.fetch('http://short.test/own')).status).toBe('found');
  expect(requests.filter(({ url }) => url.includes('site.test'))).toHaveLength(1);
});

test('retries a 503 without repeating the preceding redirect', async () => {
  const { web, requests } = await startMockSites(
    ({ host }, response) =>
      host === 'short.test'
        ? sendRedirect(response, 'http://site.test/')
        : sendHtml(response, buildArticle(), requests.length === 2 ? 503 : 200),
    { retries: 1 },
  );
  expect((await web.fetch('http://short.test/')).status).toBe('found');
  expect(requests.map(({ url }) => new URL(url).host)).toEqual(['short.test', 'site.test', 'site.test']);
});

test('applies hostDelay once per page, regardless of redirects', async () => {
  const { web, requests } = await startMockSites(
    ({ pathname }, response) =>
      pathname === '/page' ? sendHtml(response, buildArticle()) : sendRedirect(response, 'http://www.site.test/page'),
    { hostDelay: 60_000, limits: { perHost: 1 } },
  );
  expect((await web.fetch('http://site.test/old')).status).toBe('found');
  expect((await web.fetch('http://short.test/', { timeout: 1000 })).status).toBe('could_not_look');
  expect(requests.filter(({ url }) => url.endsWith('/page'))).toHaveLength(1);
});

test('returns rate_limited for calls queued on hostDelay when a 429 starts a cooldown', async () => {
  const { web, requests } = await startMockSites(
    (_, response) => sendHtml(response, buildArticle(), 429, { 'retry-after': '120' }),
    {
      hostDelay: 1000,
    },
  );
  const results = await Promise.all(['a', 'b'].map((path) => web.fetch(`http://site.test/${path}`)));
  expect([...results.map(({ reason }) => reason), requests.length]).toEqual(['rate_limited', 'rate_limited', 1]);
});

test('keeps a longer cooldown when a shorter Retry-After arrives', async () => {
  const pendingResponses = [];
  const { web } = await startMockSites((_, response) => pendingResponses.push(response));
  const pages = ['a', 'b'].map((path) => web.fetch(`http://site.test/${path}`));
  await vi.waitFor(() => expect(pendingResponses).toHaveLength(2), { timeout: 20_000 });
  sendHtml(pendingResponses[0], buildArticle(), 429, { 'retry-after': '900' });
  await Promise.race(pages);
  sendHtml(pendingResponses[1], buildArticle(), 429, { 'retry-after': '60' });
  await Promise.all(pages);
  expect((await web.fetch('http://site.test/c')).message).toMatch(/ends in 1[45] min/);
});

test('delays both the retry and other calls for a short Retry-After', async () => {
  const requestTimesMs = [];
  const { web } = await startMockSites(
    (_, response) =>
      sendHtml(response, buildArticle(), requestTimesMs.push(Date.now()) === 1 ? 503 : 200, { 'retry-after': '1' }),
    { retries: 1, limits: { perHost: 1 } },
  );
  const results = await Promise.all([web.fetch('http://site.test/a'), web.fetch('http://site.test/b')]);
  expect(results.map(({ status }) => status)).toEqual(['found', 'found']);
  expect(requestTimesMs[1] - requestTimesMs[0]).toBeGreaterThanOrEqual(990);
});

test('enforces hostDelay across instances, regardless of their timeouts', async () => {
  const settings = { store: 'files', storeDir: createTempDirectory(), hostDelay: 300 };
  const requestTimesMs = [];
  const { web, proxy } = await startMockSites(
    (_, response) => requestTimesMs.push(Date.now()) && sendHtml(response, buildArticle()),
    settings,
  );
  const startTimeMs = Date.now();
  await Promise.all(
    [web, web, createTestWeb({ ...settings, proxy })].map((instance, index) =>
      instance.fetch(`http://site.test/${index}`),
    ),
  );
  expect(requestTimesMs[2] - startTimeMs).toBeGreaterThanOrEqual(590);
  const delayedWeb = createTestWeb({ proxy, hostDelay: 60_000 });
  await delayedWeb.fetch('http://site.test/a');
  expect((await delayedWeb.fetch('http://site.test/b', { timeout: 90 })).status).toBe('could_not_look');
  expect(requestTimesMs).toHaveLength(4);
});

test.each([404, 403, 500])('Retry-After on status %i starts no cooldown', async (status) => {
  const { web } = await startMockSites(({ pathname }, response) =>
    sendHtml(response, buildArticle(), pathname === '/error' ? status : 200, { 'retry-after': '3600' }),
  );
  await web.fetch('http://site.test/error');
  expect((await web.fetch('http://site.test/')).status).toBe('found');
});

test.each(['memory', 'files'])(
  'setting the clock back prolongs no cooldown or interval in the %s store',
  async (store) => {
    const { web, requests } = await startMockSites(
      (_url, response) =>
        sendHtml(response, buildArticle(), requests.length === 1 ? 429 : 200, { 'retry-after': '30' }),
      { store, storeDir: createTempDirectory(), hostDelay: 100 },
    );
    await web.fetch('http://site.test/a');
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - 86_400_000 });
    onTestFinished(() => vi.useRealTimers());
    expect((await web.fetch('http://site.test/b')).message).toMatch(/ends in (30|29) s/);
    vi.setSystemTime(Date.now() + 30_001);
    expect((await web.fetch('http://site.test/b')).status).toBe('found');
  },
);
