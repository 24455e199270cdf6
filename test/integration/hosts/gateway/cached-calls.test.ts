import { expect, test } from 'vitest';
import { buildArticle, PROSE, sendHtml } from '../../../support/fetch.ts';
import { startGateway } from '../../../support/gateway.ts';
import { startPublicSiteProxy } from '../../../support/server.ts';

test('a repeated call gets the text of the last download, with its link codes', async () => {
  let edition = 'First';
  const links = `${PROSE} <a href="/guide/a-long-path/to-another-page">See the guide</a>. `.repeat(10);
  const proxy = await startPublicSiteProxy((_url, _request, response) =>
    sendHtml(response, buildArticle(`${edition} edition. ${links}`)),
  );
  const { callTool } = await (await startGateway({ env: { LOOKGLASS_PROXY: proxy.url } })).connectClient();
  const fetchText = async (args) => (await callTool('web_fetch', { url: 'http://site.test/page', ...args })).text;
  for (edition of ['First', 'Other']) {
    const downloadedText = await fetchText({ no_cache: true });
    expect(downloadedText).toMatch(new RegExp(`#~code appended.*${edition} edition`, 's'));
    for (let count = 0; count < 2; count++)
      expect((await fetchText()).replace(' Cached less than 1 min ago.', '')).toBe(downloadedText);
  }
});
