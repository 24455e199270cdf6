import { addAbortListener } from 'node:events';
import { isIP, type LookupFunction, type Socket } from 'node:net';
import { getBareHostname } from '../config/normalize.ts';
import { resolveHostname } from './dns-lookup.ts';

// Loading node:tls starts a thread that parses the root certificates, which takes about 10 ms.
const tls = process.getBuiltinModule('node:tls');

/** `isPrivate` is set if the peer's address is permitted only because of `allowHosts`. */
export type ScopedSocket = Socket & { isPrivate?: boolean | undefined };

/**
 * Creates the `lookup` option of `net.connect`. Node connects to exactly the addresses that it returns.
 * @param validateAddresses Throws to prevent the connection.
 */
export function createLookupHook(
  signal: AbortSignal,
  validateAddresses?: (addresses: string[]) => void,
): LookupFunction {
  return (hostname, options, callback) =>
    void resolveHostname(hostname, options, signal)
      .then((records) => {
        validateAddresses?.(records.map(({ address }) => address));
        return records;
      })
      .then(
        (records) => callback(null, records),
        (error) => callback(error, []),
      );
}

/** Resolves when `eventName` fires. `signal` aborts only the attempt, so a pooled socket outlives the call that opened it. */
export async function waitForConnection(socket: Socket, eventName: string, signal: AbortSignal): Promise<Socket> {
  using _listener = addAbortListener(signal, () => socket.destroy(new Error('aborted')));
  // The error listener stays attached, so that a later error on an idle socket does not crash the process.
  await new Promise((resolve, reject) => socket.on('error', reject).once(eventName, resolve));
  return socket;
}

/** Performs the TLS handshake for the host of `url` over the connected `socket`. */
export function startTls(socket: ScopedSocket, url: URL, signal: AbortSignal): Promise<ScopedSocket> {
  const host = getBareHostname(url);
  const tlsSocket: ScopedSocket = tls.connect({
    socket,
    host,
    ALPNProtocols: ['http/1.1'],
    ...(!isIP(host) && { servername: host }),
  });
  tlsSocket.isPrivate = socket.isPrivate;
  return waitForConnection(tlsSocket, 'secureConnect', signal);
}
