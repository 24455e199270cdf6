import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { startGateway } from '../../../support/gateway.ts';
import { createFixedHandler, startServer } from '../../../support/server.ts';

const env = { LOOKGLASS_ALLOW_HOSTS: '127.0.0.1', LOOKGLASS_TIMEOUT: '600000' };

describe.each(['new', 'old'])('a client of the %s protocol', (era) => {
  test('lists the tools and fetches a page, with progress', async () => {
    const site = await startServer(
      createFixedHandler('<title>Guide</title><p>Keys rotate every ninety days. Déjà vu 😀</p>'),
    );
    const { client, callTool } = await (await startGateway({ env })).connectClient({ era });
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('web_fetch');
    const steps = [];
    const page = await callTool('web_fetch', { url: site.url }, { onprogress: ({ progress }) => steps.push(progress) });
    expect(page).toEqual({ isError: false, text: expect.stringContaining('ninety days. Déjà vu 😀') });
    expect(steps[0]).toBe(1);
  });

  test('cancels its call by disconnecting', async () => {
    const site = await startServer(() => {});
    const gateway = await startGateway({ env });
    const { client, callTool } = await gateway.connectClient({ era });
    const pending = callTool('web_fetch', { url: site.url }).catch(() => 'ended');
    const [request] = await once(site.server, 'request');
    await Promise.all([once(request.socket, 'close'), client.close()]);
    expect(await pending).toBe('ended');
    await expect.poll(gateway.getCallsInFlight, { timeout: 20_000 }).toBe(0);
  });

  test("cancels its own call, but not another client's call with the same request id", async () => {
    const site = await startServer(() => {});
    const gateway = await startGateway({ env });
    async function startFetch(path) {
      const { callTool } = await gateway.connectClient({ era });
      const controller = new AbortController();
      const result = callTool('web_fetch', { url: site.url + path }, { signal: controller.signal }).catch(
        () => 'canceled',
      );
      const [request, response] = await once(site.server, 'request');
      return { controller, result, request, response };
    }
    const [first, second] = [await startFetch('/first'), await startFetch('/second')];
    const closed = once(first.request.socket, 'close');
    first.controller.abort();
    await closed;
    await expect.poll(gateway.getCallsInFlight, { timeout: 20_000 }).toBe(1);
    second.response.writeHead(200, { 'content-type': 'text/plain' }).end('The second page.');
    expect([await first.result, (await second.result).text]).toEqual([
      'canceled',
      expect.stringContaining('The second page.'),
    ]);
    expect(gateway.getLog()).not.toContain('error');
  });

  test.skipIf(process.platform === 'win32')('gets the result of a call that is in flight at SIGTERM', async () => {
    const site = await startServer(() => {});
    const gateway = await startGateway({ env });
    const { callTool } = await gateway.connectClient({ era });
    const pending = callTool('web_fetch', { url: site.url });
    const [request, response] = await once(site.server, 'request');
    gateway.child.kill('SIGTERM');
    await expect.poll(gateway.getLog, { timeout: 20_000 }).toContain('finishing');
    expect(
      await gateway.sendRequest('/health').then(
        ({ status }) => status,
        () => 503,
      ),
    ).toBe(503);
    createFixedHandler('<p>The slow page came at last.</p>')(request, response);
    expect((await pending).text).toContain('came at last');
    expect(await gateway.exited).toBe(0);
  });
});

test.skipIf(process.platform === 'win32')('a subscription takes no slot and does not delay shutdown', async () => {
  const gateway = await startGateway({ env: { ...env, LOOKGLASS_GATEWAY_MAX_CALLS: '1' } });
  const { client } = await gateway.connectClient();
  await client.listen({ toolsListChanged: true });
  expect((await client.listTools()).tools).toHaveLength(3);
  gateway.child.kill('SIGTERM');
  expect(await gateway.exited).toBe(0);
});
