import { createFailure, type Failure } from '../core/result.ts';
import type { HttpRequest } from './types.ts';

/** Carries a `Failure` through Node's socket and stream errors. */
export class NetworkError extends Error {
  readonly failure: Failure;

  constructor(failure: Failure) {
    super(failure.message);
    this.failure = failure;
  }
}

/** The error code for a request on a keep-alive connection that the server had already closed. */
export const STALE_CONNECTION_CODE = 'ERR_STALE_CONNECTION';

const DESCRIPTIONS_BY_CODE: Record<string, string> = {
  ENOTFOUND: 'the hostname does not resolve',
  EAI_AGAIN: 'the DNS lookup failed',
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was reset',
  ETIMEDOUT: 'the connection timed out',
  ENETUNREACH: 'the network is unreachable',
  EHOSTUNREACH: 'the host is unreachable',
  ENOENT: 'the socket does not exist',
};

const UNTRUSTED_ISSUER_ADVICE =
  "If the certificate is from the user's own network or proxy, ask them to set NODE_EXTRA_CA_CERTS to its CA file.";

const INCOMPLETE_CHAIN_ADVICE =
  "The server probably omits an intermediate certificate, which only browsers download. Use another source, or ask the user to add the issuer's certificate to NODE_EXTRA_CA_CERTS.";
const PLAIN_HTTP_ADVICE = 'If the site has no HTTPS, fetch the same URL with http://. Otherwise try again later.';

export const createSystemError = (code: string): Error => Object.assign(new Error(code), { code });

export const getErrorCode = (error: unknown): string =>
  String((error as NodeJS.ErrnoException).code ?? 'unknown error');

/** Uses only the error's code. Its message can quote a certificate or a response, which is untrusted text. */
export function describeNetworkError(error: unknown): string {
  const code = getErrorCode(error);
  if (/CERT|_SIGNATURE|ISSUER/.test(code)) return `its TLS certificate is not valid (${code})`;
  return DESCRIPTIONS_BY_CODE[code] ?? code;
}

export const isUntrustedIssuerCode = (code = ''): boolean => /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)/.test(code);

export const isTransientErrorCode = (code = ''): boolean =>
  ['ECONNRESET', 'EPIPE', 'EAI_AGAIN', 'ETIMEDOUT'].includes(code);

type FailedRequest = Pick<HttpRequest, 'url' | 'kind' | 'socketPath'>;

function selectAdvice(code: string, { url, kind }: FailedRequest): string | undefined {
  if (code === 'UNABLE_TO_VERIFY_LEAF_SIGNATURE') return INCOMPLETE_CHAIN_ADVICE;
  if (isUntrustedIssuerCode(code)) return UNTRUSTED_ISSUER_ADVICE;
  // Only advice: an automatic fallback would let anyone who can block port 443 remove the encryption.
  const hasNoTlsServer = /^(ECONNREFUSED|EPROTO|ERR_SSL_(WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG))$/.test(code);
  return hasNoTlsServer && kind === 'page' && url.protocol === 'https:' ? PLAIN_HTTP_ADVICE : undefined;
}

export function toNetworkFailure(error: unknown, request: FailedRequest): Failure {
  const host = request.socketPath ?? request.url.host;
  if (error instanceof NetworkError) return error.failure;
  const code = getErrorCode(error);
  if (code.startsWith('HPE_')) return createFailure('bad_reply', `${host} sent an invalid HTTP response (${code}).`);
  if (/^Z_|^ERR__|BROTLI|ZSTD/.test(code)) return createFailure('bad_reply', `${host} sent a corrupt compressed body.`);
  const next = selectAdvice(code, request);
  return { ...createFailure('network', `The request to ${host} failed: ${describeNetworkError(error)}.`, next), code };
}
