import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { connectMcp } from '../../support/mcp.ts';
import { createFixedHandler, startServer } from '../../support/server.ts';

const env = { LOOKGLASS_ALLOW_HOSTS: '127.0.0.1' };

describe.each(['new', 'old'])('the %s protocol', (era) => {
  test('lists read-only tools in under 3,800 characters', async () => {
    const { tools } = await (await connectMcp({ era })).client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(['web_search', 'web_fetch']));
    expect(tools.every((tool) => tool.annotations.readOnlyHint && !tool.outputSchema)).toBe(true);
    expect(JSON.stringify(tools).length).toBeLessThan(3800);
  });

  test('searches and fetches, as text only, with progress', async () => {
    const site = await startServer(createFixedHandler('<title>Guide</title><p>Keys rotate every ninety days.</p>'));
    const hits = { results: [{ url: `${site.url}/guide`, title: 'Guide', content: 'On keys' }] };
    const searxng = await startServer(createFixedHandler(JSON.stringify(hits), 'application/json'));
    const { callTool } = await connectMcp({ era, env: { ...env, LOOKGLASS_SEARXNG_URL: searxng.url } });
    const found = await callTool('web_search', { query: 'keys' });
    const progress = [];
    const id = found.content[0].text.match(/\[(s\w{7})\] Guide/)[1];
    const page = await callTool('web_fetch', { url: id }, { onprogress: (step) => progress.push(step.progress) });
    expect(page.content).toEqual([{ type: 'text', text: expect.stringContaining('Keys rotate every ninety days.') }]);
    expect(page.structuredContent).toBeUndefined();
    expect(progress[0]).toBe(1);
  });

  test('canceling a call closes its connection', async () => {
    const site = await startServer(() => {});
    const { callTool } = await connectMcp({ era, env: { ...env, LOOKGLASS_TIMEOUT: '600000' } });
    const controller = new AbortController();
    const pending = callTool('web_fetch', { url: site.url }, { signal: controller.signal });
    const [request] = await once(site.server, 'request');
    const closed = once(request.socket, 'close');
    controller.abort();
    await expect(pending).rejects.toThrow();
    await closed;
  });

  test.each([
    [{}, 'url is missing.'],
    [{ url: 'a.test', page: 'two' }, 'page must be an integer of at least 1, not "two".'],
    [{ url: 'a.test', timeout: 5 }, expect.stringContaining('Unknown option "timeout".')],
    [{ id: 's0aaaaaa' }, 'Unknown option "id". The options are url, query, find, view, size, page, via, no_cache.'],
  ])('invalid arguments %j return an error result with a message', async (args, text) => {
    const { callTool } = await connectMcp({ era });
    expect(await callTool('web_fetch', args)).toMatchObject({ isError: true, content: [{ text }] });
  });
});
