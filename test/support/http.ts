import { onTestFinished } from 'vitest';
import { resolveConfig } from '../../src/config/settings.ts';
import { CallContext } from '../../src/core/call-context.ts';
import { HttpClient } from '../../src/net/http-client.ts';

/** Returns a function that sends one page request through an `HttpClient` with `options`. */
export function createRequestSender(options = {}) {
  const config = resolveConfig(options);
  const http = new HttpClient(config);
  onTestFinished(() => http.close());
  return (url, request = {}, callOptions = {}) =>
    CallContext.run(config.timeout, callOptions, (call) =>
      http.send({ url: new URL(url), route: 'fetch', kind: 'page', ...request }, call),
    );
}
