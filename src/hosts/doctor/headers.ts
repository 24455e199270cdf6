import { getBareHostname } from '../../config/normalize.ts';
import type { Config } from '../../config/settings.ts';
import { isLocalHost } from '../../net/ip-address.ts';
import { createOkDiagnostic, createWarningDiagnostic, type Diagnostic } from './diagnostic.ts';

/** Lists the header names of each origin in the `headers` setting. Sends no request, and shows no value. */
export function diagnoseHeaders(config: Config): Diagnostic[] {
  return Object.entries(config.headers ?? {}).map(([origin, headers]) => {
    const url = new URL(origin);
    const message = `Page requests to ${origin} include ${Object.keys(headers).join(', ')}`;
    return url.protocol === 'https:' || isLocalHost(getBareHostname(url))
      ? createOkDiagnostic('headers', `${message}.`)
      : createWarningDiagnostic('headers', `${message}, unencrypted.`, 'Use its https origin in headers.');
  });
}
