import { onTestFinished } from 'vitest';
import { createWeb } from '../../../src/index.ts';
import { startPublicSiteProxy } from '../../support/server.ts';

export const POOL_PAGE = `# Tidepool guide

Tidepool keeps database connections open between requests. It was first released on March 31, 2021 by Marta Okafor.

## Timeouts

The default idle timeout is 30 seconds. Set \`idleTimeoutMs\` to change how long a connection may rest.
A query that runs longer than 45 seconds is cancelled. The pool does not retry failed queries.
The maintainers call this "a deliberate trade of speed for safety" in their design notes.

## Limits

One pool holds at most 1,200 connections. Version 4.2.10 added support for read replicas.
Metrics are served at https://metrics.site.test/pool for scraping.

| Option | Default | Meaning |
| --- | --- | --- |
| \`maxWaiters\` | 64 | Callers that may queue |
| \`minIdle\` | 2 | Connections kept warm |

\`\`\`js
import { createPool } from 'tidepool';

const pool = createPool({ idleTimeoutMs: 30000, maxWaiters: 64 });
await pool.warmUp();
\`\`\`
`;

const KILN_PAGE = `# Kiln cache

Kiln stores compiled templates on disk and evicts the oldest entry first. Its cache holds 512 MB by default.
Entries expire after 7 days without a read. The \`--purge-all\` flag empties every shard at once.
`;

/** Serves markdown pages by path through a loopback proxy. A test may modify `pages` between fetches. */
export async function startMockSite() {
  const pages = { '/pool': POOL_PAGE, '/kiln': KILN_PAGE };
  const proxy = await startPublicSiteProxy((url, _request, response) => {
    const page = pages[url.pathname];
    const status = typeof page === 'number' ? page : page ? 200 : 404;
    response.writeHead(status, { 'content-type': 'text/markdown' }).end(status === 200 ? page : '');
  });
  return { pages, proxy };
}

/** Creates a client that has fetched both pages. `verifyWithIds` replaces POOL and KILN in an answer with their ids. */
export async function createVerifyFixture(options = {}) {
  const { pages, proxy } = await startMockSite();
  const web = createWeb({ proxy: proxy.url, hostDelay: 0, retries: 0, ...options });
  onTestFinished(() => web.close());
  const poolId = (await web.fetch('http://site.test/pool')).id;
  const kilnId = (await web.fetch('http://site.test/kiln')).id;
  const verifyWithIds = (answer, verifyOptions) =>
    web.verify(answer.replaceAll('POOL', poolId).replaceAll('KILN', kilnId), verifyOptions);
  return { web, pages, proxy, poolId, kilnId, verifyWithIds };
}
