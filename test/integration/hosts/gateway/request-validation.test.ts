import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { MAX_REQUEST_BYTES } from '../../../../src/hosts/gateway/request-validation.ts';
import { runCli } from '../../../support/cli.ts';
import { ALICE, BOB, buildAuthHeaders, buildToolCall, startGateway } from '../../../support/gateway.ts';
import { createFixedHandler, startServer } from '../../../support/server.ts';

const LIST = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
const createBatch = (length) => Array.from({ length }, (_, id) => ({ ...LIST, id }));

test('a disallowed Host or Origin gets 403 on every path', async () => {
  const { sendRequest } = await startGateway({
    env: { LOOKGLASS_GATEWAY_HOSTS: 'https://Look.Team.test:8443/, [fd00::1]' },
  });
  const cases = [
    [{}, 200],
    [{ host: 'localhost:1' }, 200],
    [{ host: '[::1]:8090' }, 200],
    [{ host: 'LOOK.team.test.', origin: 'https://look.team.test' }, 200],
    [{ host: '[fd00::1]', origin: 'http://localhost:3000' }, 200],
    [{ host: 'other.test' }, 403],
    [{ host: 'localhost.other.test' }, 403],
    [{ host: 'other.test@localhost' }, 403],
    [{ host: 'localhost/other.test' }, 403],
    [{ host: 'sub.look.team.test' }, 403],
    [{ host: 'other.test', 'x-forwarded-host': 'localhost' }, 403],
    [{ origin: 'https://other.test' }, 403],
    [{ origin: 'null' }, 403],
    [{ origin: '' }, 403],
  ];
  for (const [headers, status] of cases) {
    const responses = [
      sendRequest('/mcp', { body: LIST, headers }),
      sendRequest('/health', { headers }),
      sendRequest('/metrics', { headers }),
    ];
    expect([headers, ...(await Promise.all(responses)).map((response) => response.status)]).toEqual([
      headers,
      status,
      status,
      status,
    ]);
  }
});

test('with tokens set, /mcp and /metrics need one', async () => {
  const { sendRequest, getLog } = await startGateway({ env: { LOOKGLASS_GATEWAY_TOKENS: `${ALICE},${BOB}` } });
  const cases = [
    [`Bearer ${ALICE}`, 200],
    [`bearer  ${BOB}`, 200],
    ['', 401],
    ['Bearer', 401],
    [ALICE, 401],
    [`Basic ${ALICE}`, 401],
    [`Bearer ${ALICE.slice(0, -1)}`, 401],
    [`Bearer ${ALICE},${BOB}`, 401],
  ];
  for (const [authorization, status] of cases) {
    const headers = { authorization };
    const [mcp, metrics] = await Promise.all([
      sendRequest('/mcp', { body: LIST, headers }),
      sendRequest('/metrics', { headers }),
    ]);
    expect([authorization, mcp.status, metrics.status]).toEqual([authorization, status, status]);
    expect(Boolean(mcp.headers['www-authenticate'])).toBe(status === 401);
  }
  expect(getLog()).not.toContain(ALICE);
});

test.each([
  [['--host', '0.0.0.0'], {}, 'needs a token'],
  [['--host', '::'], {}, 'needs a token'],
  [['--host', '0.0.0.0'], { LOOKGLASS_GATEWAY_TOKENS: '[]' }, 'needs a token'],
  [[], { LOOKGLASS_GATEWAY_TOKENS: 'hunter2' }, 'at least 16'],
  [[], { LOOKGLASS_STORE: 'redis://:hunter2#@cache.test' }, 'redis:// or valkey:// URL'],
  [['--port', '70000'], {}, 'from 0 to 65535'],
])('refuses to start with %j and %j', async (args, env, message) => {
  const { code, stderr } = await runCli(['serve', ...args], { env });
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).not.toContain('hunter2');
});

test('reports a port that is in use', async () => {
  const { port } = await startServer(createFixedHandler(''));
  expect(await runCli(['serve', '--port', `${port}`])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('port is in use'),
  });
});

test('invalid requests get the matching status code, and release their slots', async () => {
  const { sendRequest } = await startGateway({ env: { LOOKGLASS_GATEWAY_MAX_CALLS: '2' } });
  const huge = ' '.repeat(MAX_REQUEST_BYTES + 1);
  const cases = [
    ['/mcp', { body: huge }, 413],
    ['/mcp', { body: huge, headers: { 'transfer-encoding': 'chunked' } }, 413],
    ['/mcp', { body: '{"jsonrpc":' }, 400],
    ['/mcp', { body: '' }, 400],
    ['/mcp', { body: 'null' }, 400],
    ['/mcp', { body: '[]' }, 400],
    ['/mcp', { body: LIST, headers: { 'content-type': 'text/plain' } }, 415],
    ['/mcp', {}, 405],
    ['/health', { body: LIST }, 405],
    ['/', {}, 404],
    ['/mcp/?client=a', { body: `\ufeff${JSON.stringify(LIST)}\r\n` }, 200],
  ];
  for (const [index, [path, options, status]] of cases.entries()) {
    expect([index, (await sendRequest(path, options)).status]).toEqual([index, status]);
  }
});

test.each([
  [ALICE, 4],
  [`${ALICE},${BOB}`, 2],
])(
  'with the tokens %s, a batch of more than %i calls is rejected without Retry-After',
  async (tokens, maxBatchSize) => {
    const { sendRequest } = await startGateway({
      env: { LOOKGLASS_GATEWAY_TOKENS: tokens, LOOKGLASS_GATEWAY_MAX_CALLS: '4' },
    });
    const postMcp = (calls) => sendRequest('/mcp', { body: createBatch(calls), headers: buildAuthHeaders(ALICE) });
    const { status, headers, body } = await postMcp(maxBatchSize + 1);
    expect([status, headers['retry-after'], body]).toEqual([
      413,
      undefined,
      expect.stringContaining(`at most ${maxBatchSize} `),
    ]);
    expect((await postMcp(maxBatchSize)).status).toBe(200);
  },
);

test('an error code is a standard JSON-RPC code, or else the HTTP status', async () => {
  const { sendRequest } = await startGateway();
  const responses = await Promise.all([
    sendRequest('/mcp', { body: '{' }),
    sendRequest('/mcp'),
    sendRequest('/absent'),
  ]);
  expect(responses.map(({ body }) => JSON.parse(body).error.code)).toEqual([-32700, 405, 404]);
});

test('a health check in HTTP/1.0 needs no Host', async () => {
  const socket = connect(new URL((await startGateway()).url).port, '127.0.0.1');
  socket.write('GET /health HTTP/1.0\r\n\r\n');
  expect(await text(socket)).toMatch(/^HTTP\/1\.1 200 .*"status":"ok"/s);
});

test('a batch gets a result for each call that it does not cancel, and duplicate ids are rejected', async () => {
  const { sendRequest } = await startGateway();
  const createCancellation = (requestId) => ({
    jsonrpc: '2.0',
    method: 'notifications/cancelled',
    params: { requestId },
  });
  const [zero, one] = [0, 1].map((id) => buildToolCall('web_verify', { answer: 'No citation.' }, id));
  for (const [body, status, ids] of [
    [[zero, createCancellation(0)], 202, []],
    [[createCancellation(1), zero, one], 200, ['0']],
    [[one, createCancellation('1'), createCancellation(7)], 200, ['1']],
    [[one, one], 400, []],
  ]) {
    const response = await sendRequest('/mcp', { body });
    expect([response.status, response.body.match(/(?<="id":)\d/g) ?? []]).toEqual([status, ids]);
  }
});

test('a disconnect during the request body releases the slot', async () => {
  const { url, getCallsInFlight, getLog } = await startGateway();
  const partialRequest = request(`${url}/mcp`, { method: 'POST', headers: { 'content-length': 100 } }).on(
    'error',
    () => {},
  );
  partialRequest.write('{');
  await expect.poll(getCallsInFlight, { timeout: 20_000 }).toBe(1);
  partialRequest.destroy();
  await expect.poll(getCallsInFlight, { timeout: 20_000 }).toBe(0);
  expect(getLog()).not.toContain('error');
});

test('closing a connection releases the slots of its pipelined requests', async () => {
  const site = await startServer(() => {});
  const { url, getCallsInFlight } = await startGateway({
    env: { LOOKGLASS_ALLOW_HOSTS: '127.0.0.1', LOOKGLASS_TIMEOUT: '600000' },
  });
  const body = JSON.stringify(buildToolCall('web_fetch', { url: site.url }));
  const headers = 'Host: localhost\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream';
  const socket = connect(new URL(url).port, '127.0.0.1');
  socket.write(`POST /mcp HTTP/1.1\r\n${headers}\r\nContent-Length: ${body.length}\r\n\r\n${body}`.repeat(3));
  await expect.poll(getCallsInFlight, { timeout: 20_000 }).toBe(3);
  socket.destroy();
  await expect.poll(getCallsInFlight, { timeout: 20_000 }).toBe(0);
});

test('responds with 429 at the token limit and 503 at the total limit, until calls finish', async () => {
  const site = await startServer(() => {});
  const CAROL = 'c'.repeat(16);
  const env = {
    LOOKGLASS_GATEWAY_TOKENS: `${ALICE} ${BOB} ${CAROL}`,
    LOOKGLASS_GATEWAY_MAX_CALLS: '4',
    LOOKGLASS_ALLOW_HOSTS: '127.0.0.1',
  };
  const { sendRequest } = await startGateway({ env });
  const postMcp = (token, body) => sendRequest('/mcp', { body, headers: buildAuthHeaders(token) });
  const blockedCalls = [];
  async function startBlockedCall(token) {
    const response = postMcp(token, buildToolCall('web_fetch', { url: `${site.url}/${blockedCalls.length}` }));
    blockedCalls.push({ reply: response, exchange: await once(site.server, 'request') });
  }
  const expectRetryable = (status) => ({ status, headers: { 'retry-after': '1' } });

  await startBlockedCall(ALICE);
  expect(await postMcp(ALICE, createBatch(2))).toMatchObject(expectRetryable(429));
  await startBlockedCall(ALICE);
  expect(await postMcp(ALICE, LIST)).toMatchObject(expectRetryable(429));
  await startBlockedCall(BOB);
  await startBlockedCall(BOB);
  expect(await postMcp(CAROL, LIST)).toMatchObject(expectRetryable(503));
  expect((await sendRequest('/health')).status).toBe(200);

  for (const { exchange, reply: response } of blockedCalls) {
    createFixedHandler('<p>Here at last.</p>')(...exchange);
    expect((await response).body).toContain('Here at last.');
  }
  expect((await postMcp(ALICE, LIST)).status).toBe(200);
});
