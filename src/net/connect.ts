import { connect } from 'node:net';
import { getBareHostname } from '../config/normalize.ts';
import type { Config } from '../config/settings.ts';
import { getUrlPort } from '../core/url.ts';
import { NetworkError } from './network-error.ts';
import { createLookupHook, type ScopedSocket, waitForConnection } from './socket.ts';
import type { Destination } from './types.ts';
import { validateAddresses } from './url-policy.ts';

/** Opens a TCP connection to `destination`, directly or through its proxy. Does not start TLS. */
export async function openSocket(destination: Destination, config: Config, signal: AbortSignal): Promise<ScopedSocket> {
  const { url, proxy, shouldValidateAddresses } = destination;
  if (proxy) return (await import('./proxy-tunnel.ts')).openProxyTunnel(new URL(proxy), url, config, signal);
  // Validating the addresses that the socket will use prevents DNS rebinding.
  const assertAllowedAddresses = (addresses: string[]): void => {
    const scope = validateAddresses(url, addresses, config);
    if (!scope.ok) throw new NetworkError(scope);
    socket.isPrivate = scope.value === 'private';
  };
  const socket: ScopedSocket = connect({
    host: getBareHostname(url),
    port: getUrlPort(url),
    noDelay: true,
    autoSelectFamily: true,
    // Node's default is shorter than the round trip to a distant server.
    autoSelectFamilyAttemptTimeout: 1500,
    lookup: createLookupHook(signal, shouldValidateAddresses ? assertAllowedAddresses : undefined),
  });
  return waitForConnection(socket, 'connect', signal);
}
