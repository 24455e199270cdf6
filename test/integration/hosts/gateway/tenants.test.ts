import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { resolveConfig } from '../../../../src/config/settings.ts';
import { CallContext } from '../../../../src/core/call-context.ts';
import { TenantRegistry } from '../../../../src/hosts/gateway/tenants.ts';
import { createRuntime } from '../../../../src/tools/create-runtime.ts';
import { verifyAnswer } from '../../../../src/verify/verify.ts';
import { createTempDirectory, runCli } from '../../../support/cli.ts';
import { ALICE, BOB, startGateway } from '../../../support/gateway.ts';
import { createFixedHandler, startPublicSiteProxy, startServer } from '../../../support/server.ts';

const CLAIM = 'Signing keys rotate every ninety days.';
const sendPage = createFixedHandler(`<title>Keys</title><p>${CLAIM}</p>`);
const PAGE_URL = 'http://site.test/keys';

async function connectTwoTenants(env) {
  const gateway = await startGateway({ env: { LOOKGLASS_GATEWAY_TOKENS: `${ALICE},${BOB}`, ...env } });
  return Promise.all([ALICE, BOB].map(async (token) => (await gateway.connectClient({ token })).callTool));
}

test.each(['public', 'private'])(
  "a %s page that one tenant read does not affect another tenant's results",
  async (kind) => {
    const site = await (kind === 'public'
      ? startPublicSiteProxy((_url, ...exchange) => sendPage(...exchange))
      : startServer(sendPage));
    const env = kind === 'public' ? { LOOKGLASS_PROXY: site.url } : { LOOKGLASS_ALLOW_HOSTS: '127.0.0.1' };
    const url = kind === 'public' ? PAGE_URL : site.url;
    const { id } = (await runCli(['fetch', url, '--json'], { env })).json;
    const [alice, bob] = await connectTwoTenants(env);
    const probeSource = async (callTool) => {
      const answers = [`${CLAIM} [${id}]`, `[${CLAIM}](${url})`];
      return Promise.all([
        callTool('web_fetch', { url: id }),
        ...answers.map((answer) => callTool('web_verify', { answer })),
      ]);
    };
    // The untrusted-text tag may differ between calls.
    const getBobResponses = async () =>
      (await probeSource(bob)).map(({ text }) => text.replace(/<\/?untrusted[^>]*>/g, ''));

    const before = await getBobResponses();
    await alice('web_fetch', { url });
    expect((await alice('web_verify', { answer: `${CLAIM} [${id}]` })).text).toMatch(/^Passed/);
    expect((await alice('web_fetch', { url: id })).text).toContain(CLAIM);
    expect(await getBobResponses()).toEqual(before);

    const downloads = site.requests.length;
    await bob('web_fetch', { url });
    expect(site.requests).toHaveLength(downloads + 1);
  },
);

test('concurrent calls of two tenants do not share a download', async () => {
  const site = await startPublicSiteProxy(() => {});
  const calls = await connectTwoTenants({ LOOKGLASS_PROXY: site.url });
  const pending = [];
  for (const callTool of calls)
    pending.push([callTool('web_fetch', { url: PAGE_URL }), await once(site.server, 'request')]);
  for (const [index, [answer, exchange]] of pending.entries()) {
    createFixedHandler(`<p>This is download number ${index}.</p>`)(...exchange);
    expect((await answer).text).toContain(`number ${index}`);
  }
});

test('each tenant has its own search cache', async () => {
  const hits = { results: [{ url: PAGE_URL, title: 'Keys', content: CLAIM }] };
  const searxng = await startServer(createFixedHandler(JSON.stringify(hits), 'application/json'));
  const [alice, bob] = await connectTwoTenants({ LOOKGLASS_SEARXNG_URL: searxng.url });
  const requestCounts = [];
  for (const callTool of [alice, alice, bob])
    requestCounts.push(await callTool('web_search', { query: 'keys' }).then(() => searxng.requests.length));
  expect(requestCounts).toEqual([1, 1, 2]);
});

test("with no tokens, clients cannot see the sources of the operator's CLI", async () => {
  const site = await startPublicSiteProxy((_url, ...exchange) => sendPage(...exchange));
  const options = { env: { LOOKGLASS_PROXY: site.url }, home: createTempDirectory() };
  const { id } = (await runCli(['fetch', PAGE_URL, '--json'], options)).json;
  const { callTool } = await (await startGateway(options)).connectClient();
  expect((await callTool('web_fetch', { url: id })).text).toContain('No source has the id');
});

test("verify indexes a text per tenant, so timing cannot reveal another tenant's citations", async () => {
  const tenants = new TenantRegistry(createRuntime(resolveConfig({ gateway: { tokens: [ALICE, BOB] } })));
  const source = { url: PAGE_URL, title: 'Keys', published: null, via: 'direct', kind: 'page', text: CLAIM };
  async function getIndexTenantId(token) {
    const { runtime } = tenants.authenticateTenant(`Bearer ${token}`);
    await runtime.sources.saveSource(source, 'public');
    const runTask = vi.spyOn(runtime.workers, 'runTask');
    await CallContext.run(5000, {}, (callTool) =>
      verifyAnswer({ answer: `[${CLAIM}](${PAGE_URL})` }, runtime, callTool),
    );
    return runTask.mock.lastCall[1].tenantId;
  }
  const aliceId = await getIndexTenantId(ALICE);
  expect(await getIndexTenantId(ALICE)).toBe(aliceId);
  expect(await getIndexTenantId(BOB)).not.toBe(aliceId);
});
