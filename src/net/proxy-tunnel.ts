import { addAbortListener } from 'node:events';
import { connect, type Socket } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { SocksClient } from 'socks';
import { getBareHostname } from '../config/normalize.ts';
import type { Config } from '../config/settings.ts';
import { createFailure } from '../core/result.ts';
import { getUrlPort } from '../core/url.ts';
import { buildBasicAuthorization } from './endpoint.ts';
import { createSystemError, describeNetworkError, NetworkError } from './network-error.ts';
import { createLookupHook, startTls, waitForConnection } from './socket.ts';

const PROXY_CONNECT_TIMEOUT_MS = 4000;
const CREDENTIALS_CAUSE = 'it requires a valid user name and password';

const isSocksProxy = (proxy: URL): boolean => proxy.protocol.startsWith('socks');
const getProxyPort = (proxy: URL): number => (isSocksProxy(proxy) ? Number(proxy.port) || 1080 : getUrlPort(proxy));
const createProxyError = (proxy: URL, cause: string): NetworkError =>
  new NetworkError(createFailure('proxy', `The proxy at ${proxy.host} failed: ${cause}.`));
const createUnreachableError = (url: URL): NetworkError =>
  new NetworkError(createFailure('network', `The proxy could not reach ${url.host}.`));

export async function connectToProxy(proxy: URL, signal: AbortSignal): Promise<Socket> {
  try {
    const socket = connect({
      host: getBareHostname(proxy),
      port: getProxyPort(proxy),
      noDelay: true,
      autoSelectFamily: true,
      lookup: createLookupHook(signal),
    });
    // A proxy behind a disconnected VPN never responds. That must be reported as a proxy failure, not as a slow site.
    socket.setTimeout(
      PROXY_CONNECT_TIMEOUT_MS,
      () => socket.connecting && socket.destroy(createSystemError('ETIMEDOUT')),
    );
    await waitForConnection(socket, 'connect', signal);
    socket.setTimeout(0);
    return proxy.protocol === 'https:' ? await startTls(socket, proxy, signal) : socket;
  } catch (error) {
    throw createProxyError(proxy, describeNetworkError(error));
  }
}

export function buildProxyAuthorization(proxy: URL): Record<string, string> {
  const authorization = buildBasicAuthorization(proxy);
  return authorization ? { 'proxy-authorization': authorization } : {};
}

/** Creates the error for a `status` that the HTTP proxy itself returned for `url`. */
export function createProxyStatusError(proxy: URL, url: URL, status: number): NetworkError {
  if (status === 407) return createProxyError(proxy, CREDENTIALS_CAUSE);
  if (status === 501) return createProxyError(proxy, 'it is not an HTTP proxy (Tor needs socks5://)');
  // Tinyproxy returns 500 for an unreachable site.
  return status >= 500 ? createUnreachableError(url) : createProxyError(proxy, `it responded with HTTP ${status}`);
}

/** With `isolateSites`, each site gets its own password: Tor uses separate circuits for different credentials. */
async function buildSocksCredentials(
  proxy: URL,
  url: URL,
  config: Config,
): Promise<{ userId: string; password: string }> {
  const [userId, password] = [percentDecode(proxy.username), percentDecode(proxy.password)];
  if (!config.isolateSites) return { userId, password };
  const { getDomain } = await import('tldts');
  const site = getDomain(url.hostname, { allowPrivateDomains: true }) ?? getBareHostname(url);
  return { userId: userId || 'lookglass', password: `${password}${site}`.slice(-255) };
}

async function performSocksHandshake(socket: Socket, proxy: URL, url: URL, config: Config): Promise<void> {
  // Building a Tor circuit can be slow, but a SOCKS server responds to the greeting immediately.
  using _greetingTimer = setTimeout(() => socket.bytesRead === 0 && socket.destroy(), PROXY_CONNECT_TIMEOUT_MS);
  try {
    const credentials = await buildSocksCredentials(proxy, url, config);
    await SocksClient.createConnection({
      command: 'connect',
      existing_socket: socket,
      // The call's deadline ends the handshake. Tor can need longer than the library's default timeout.
      timeout: 3_600_000,
      proxy: { type: 5, host: getBareHostname(proxy), port: getProxyPort(proxy), ...credentials },
      destination: { host: getBareHostname(url), port: getUrlPort(url) },
    });
  } catch (error) {
    // The library reports the SOCKS reply code only by name, in the message. Tor's extended codes, which all concern
    // an onion service, appear as "undefined".
    const { message } = error as Error;
    if (/HostUnreachable|ConnectionRefused|TTLExpired|- undefined/.test(message)) throw createUnreachableError(url);
    if (/auth/i.test(message)) throw createProxyError(proxy, CREDENTIALS_CAUSE);
    const cause = /rejected/.test(message)
      ? `it refused to connect to ${url.host}`
      : 'it did not respond as a SOCKS5 server';
    throw createProxyError(proxy, cause);
  }
}

function sendConnectRequest(socket: Socket, proxy: URL, url: URL): Promise<void> {
  const path = `${url.hostname}:${getUrlPort(url)}`;
  const headers = { host: path, ...buildProxyAuthorization(proxy) };
  return new Promise((resolve, reject) => {
    process
      .getBuiltinModule('node:http')
      .request({ method: 'CONNECT', path, headers, createConnection: () => socket })
      .on('connect', ({ statusCode = 0 }) =>
        statusCode === 200 ? resolve() : reject(createProxyStatusError(proxy, url, statusCode)),
      )
      .on('error', () => reject(createProxyError(proxy, 'it did not respond as an HTTP proxy')))
      .end();
  });
}

/** Opens a connection to the host of `url` through `proxy`. The proxy resolves the hostname, so no DNS query leaks. */
export async function openProxyTunnel(proxy: URL, url: URL, config: Config, signal: AbortSignal): Promise<Socket> {
  const socket = await connectToProxy(proxy, signal);
  using _listener = addAbortListener(signal, () => socket.destroy());
  try {
    await (isSocksProxy(proxy)
      ? performSocksHandshake(socket, proxy, url, config)
      : sendConnectRequest(socket, proxy, url));
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
