import { beforeEach } from 'vitest';
import { startMockNetwork } from './mock-network.ts';

const respondNotFound = (_url, _request, response) => response.writeHead(404).end();

/** Starts the mock network for one test file. Its `handle`, `resolve` and logs are reset before each test. */
export async function startIsolatedNetwork() {
  const network = await startMockNetwork(respondNotFound);
  beforeEach(() => {
    network.handle = respondNotFound;
    network.resolve = () => undefined;
    for (const log of [network.lookups, network.requests, network.tunnels]) log.length = 0;
  });
  return network;
}
