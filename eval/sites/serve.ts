import { once } from 'node:events';
import { readFile, stat } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';

const CONTENT_TYPES: Record<string, string> = { '.html': 'text/html; charset=utf-8', '.js': 'text/javascript' };

export interface StaticSite extends Disposable {
  /** Use it as the `proxy` setting. It answers for every `http://` host, which then counts as public. */
  proxyUrl: string;
  requestUrls: string[];
}

/** Serves `directory` at the path `prefix` as a static host would. */
export async function serveStaticSite(directory: string, prefix: string): Promise<StaticSite> {
  const requestUrls: string[] = [];
  const server = createServer(async (request, response) => {
    const { href, pathname } = new URL(request.url ?? '');
    requestUrls.push(href);
    const path = join(directory, pathname.slice(prefix.length), pathname.endsWith('/') ? 'index.html' : '');
    if (pathname === '/' && prefix !== '/') return response.writeHead(302, { location: prefix }).end();
    const stats = `${pathname}/`.startsWith(prefix) && (await stat(path).catch(() => undefined));
    if (!stats) return response.writeHead(404).end();
    if (stats.isDirectory()) return response.writeHead(301, { location: `${pathname}/` }).end();
    const contentType = CONTENT_TYPES[extname(path)] ?? 'application/octet-stream';
    return response.writeHead(200, { 'content-type': contentType }).end(await readFile(path));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    proxyUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requestUrls,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
