import { unescape as decodePercentEscapes } from 'node:querystring';
import type { Redis } from 'iovalkey';
import ipaddr from 'ipaddr.js';
import { getBareHostname } from '../../config/normalize.ts';
import { importComponentPackage } from '../../config/optional-components.ts';
import { getMonotonicMs } from '../../core/clock.ts';
import { StoreError } from '../store.ts';

/** A server that sends nothing for this long while a command is pending counts as down. */
const SOCKET_TIMEOUT_MS = 2000;
const RECONNECT_INTERVAL_MS = 500;
/** While the server is down, a command waits at most this long for a new connection. */
const MAX_RECONNECT_WAIT_MS = 100;

const CAUSES_BY_MESSAGE: [RegExp, string][] = [
  [/WRONGPASS|NOAUTH/, 'Valkey rejected the credentials'],
  [/NOPERM/, "Valkey's ACL denies the command"],
  [/^OOM/, 'Valkey is full and evicts nothing (see its maxmemory-policy)'],
  [/^READONLY/, 'Valkey is a read-only replica'],
  [/^MISCONF/, 'Valkey cannot save to its disk'],
  [/^MOVED|cluster mode/, 'Valkey is in cluster mode, which is not supported'],
  [/DB index/, 'Valkey has no database of that number'],
  [/certificate/, "Valkey's TLS certificate is not trusted"],
];

/** The client's errors include the failed command, which may be AUTH with the password, so none is propagated. */
function sanitizeError(error: unknown): StoreError {
  if (error instanceof StoreError) return error;
  const { message, code } = error as NodeJS.ErrnoException;
  const cause = CAUSES_BY_MESSAGE.find(([pattern]) => pattern.test(message))?.[1];
  return new StoreError(cause ?? `Valkey does not respond${code ? ` (${code})` : ''}`);
}

/** One connection, reopened when a command needs it. It queues no commands and never keeps the process alive. */
export class ValkeyConnection {
  readonly #url: URL;
  #client: Redis | undefined;
  #pendingConnection: Promise<void> | undefined;
  #outage: { error: StoreError; retryAt: number } | undefined;
  #isClosed = false;

  constructor(url: URL) {
    this.#url = url;
  }

  async runCommand<T>(sendCommand: (client: Redis) => Promise<T>): Promise<T> {
    if (this.#client?.status !== 'ready') await this.#reconnectIfDue();
    if (this.#client?.status !== 'ready') {
      throw this.#outage?.error ?? new StoreError('the connection to Valkey is closed');
    }
    const { stream } = this.#client;
    if (!stream.writableCorked) {
      // Sends all commands of this event loop iteration in one write.
      stream.cork();
      setImmediate(() => stream.uncork());
    }
    return sendCommand(this.#client).catch((error: unknown) => Promise.reject(sanitizeError(error)));
  }

  close(): void {
    this.#isClosed = true;
    this.#client?.disconnect();
  }

  #reconnectIfDue(): Promise<void> | undefined {
    if (this.#isClosed || (this.#outage && getMonotonicMs() < this.#outage.retryAt)) return undefined;
    const previousOutage = this.#outage;
    this.#pendingConnection ??= this.#connectClient()
      .catch((error: unknown) => this.#recordOutage(error))
      .finally(() => {
        this.#pendingConnection = undefined;
      });
    if (!previousOutage) return this.#pendingConnection;
    this.#recordOutage(previousOutage.error);
    const timeout = new Promise<void>((resolve) => setTimeout(resolve, MAX_RECONNECT_WAIT_MS));
    return Promise.race([this.#pendingConnection, timeout]);
  }

  #recordOutage(error: unknown): void {
    this.#outage = { error: sanitizeError(error), retryAt: getMonotonicMs() + RECONNECT_INTERVAL_MS };
  }

  async #connectClient(): Promise<void> {
    const Client = await importComponentPackage<typeof Redis>('valkey', 'iovalkey');
    if (!Client) throw new StoreError('its client is missing; run `lookglass install valkey`');
    const { protocol, port, pathname, username, password } = this.#url;
    const host = getBareHostname(this.#url);
    const client = new Client({
      host,
      // The client's default resolves only IPv4 addresses.
      family: 0,
      port: Number(port) || 6379,
      db: Number(pathname.slice(1)),
      username: decodePercentEscapes(username),
      password: decodePercentEscapes(password),
      tls: /^(redis|valkey)s:/.test(protocol) ? { servername: ipaddr.isValid(host) ? undefined : host } : undefined,
      lazyConnect: true,
      enableOfflineQueue: false,
      retryStrategy: () => null,
      connectTimeout: SOCKET_TIMEOUT_MS,
      socketTimeout: SOCKET_TIMEOUT_MS,
      disconnectTimeout: 0,
    });
    await new Promise<void>((resolve, reject) => {
      client.on('error', (error: Error) => {
        // Any error ends the attempt: after a rejected SELECT, the client would continue in database 0.
        this.#recordOutage(error);
        reject(error);
      });
      // The client itself waits indefinitely while the server loads its data.
      setTimeout(reject, 2 * SOCKET_TIMEOUT_MS, new StoreError('Valkey is not ready')).unref();
      client.connect().then(resolve, reject);
    }).catch((error: unknown) => {
      client.disconnect();
      throw error;
    });
    // A pending command's timer keeps the process alive until its response arrives.
    client.stream.unref();
    this.#client = client;
    this.#outage = undefined;
    if (this.#isClosed) client.disconnect();
  }
}
