import { expect, test } from 'vitest';
import { buildArticle, PROSE, sendHtml } from '../../../support/fetch.ts';
import { startGateway } from '../../../support/gateway.ts';
import { startPublicSiteProxy } from '../../../support/server.ts';

const CALL_COUNT = 12;

test('concurrent calls, whose pages convert in workers, get the same results as sequential ones', async () => {
  const { promise: allRequestsReceived, resolve } = Promise.withResolvers();
  let requestCount = 0;
  const proxy = await startPublicSiteProxy(async (url, _request, response) => {
    if (++requestCount === CALL_COUNT) resolve();
    await allRequestsReceived;
    sendHtml(response, buildArticle(`This is ${url.pathname}. ${PROSE.repeat(200)}`));
  });
  const gateway = await startGateway({ env: { LOOKGLASS_PROXY: proxy.url } });
  const { callTool } = await gateway.connectClient();
  const fetchText = async (url) => (await callTool('web_fetch', { url, no_cache: true })).text;
  // One host per call, because `limits.perHost` limits concurrent requests.
  const urls = Array.from({ length: CALL_COUNT }, (_, index) => `http://site${index}.test/page${index}`);

  const texts = await Promise.all(urls.map(fetchText));
  for (const [index, url] of urls.entries()) {
    expect(texts[index]).toContain(`/page${index}. `);
    expect(texts[index]).toBe(await fetchText(url));
  }
});
