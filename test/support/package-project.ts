import { onTestFinished, vi } from 'vitest';
import { createWeb } from '../../src/index.ts';
import { formatFetchResult } from '../../src/tools/fetch/format.ts';
import { formatToolArgument } from '../../src/tools/tool.ts';
import { createTempDirectory } from './cli.ts';
import { configureMirrors, createRegistryHandler, writeFiles } from './registries.ts';
import { createFixedHandler, startServer } from './server.ts';

const INHERITED_VARIABLE =
  /^(?:p?npm_config_|PIP_|UV_|GO|CARGO_|YARN_|BUN_|MAVEN_|GRADLE_|XDG_|VIRTUAL_ENV|CONDA_|NETRC)/i;

/** @param authorization If given, every request without this header value gets 401. */
export async function startRegistry(releases, authorization?) {
  const server = await startServer((request, response) =>
    authorization && request.headers.authorization !== authorization
      ? response.writeHead(401).end()
      : handle(request, response),
  );
  const handle = await createRegistryHandler(server.url, releases);
  return server;
}

/**
 * Creates a home directory, a project and a library instance for it. With `releases`, a mock registry is every
 * ecosystem's mirror. A proxy refuses all requests for other hosts, and lists them in `outsideHosts`.
 */
export async function createProject({ releases, files = {}, homeFiles = {}, env = {}, options = {} } = {}) {
  const [home, directory] = [createTempDirectory(), createTempDirectory()];
  const registry = releases && (await startRegistry(releases));
  const mirrorVariables = registry && configureMirrors(home, registry.url);
  writeFiles(home, homeFiles);
  writeFiles(directory, { '.git/HEAD': '', ...files });
  for (const name of Object.keys(process.env)) if (INHERITED_VARIABLE.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ HOME: home, USERPROFILE: home, ...mirrorVariables, ...env }))
    vi.stubEnv(name, value);

  const outsideHosts = [];
  const proxy = await startServer(createFixedHandler('', 'text/plain', 403));
  proxy.server.on('request', (request) => outsideHosts.push(request.headers.host));
  proxy.server.on('connect', (request, socket) => {
    outsideHosts.push(request.url);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  const web = createWeb({ projectDirectory: directory, proxy: proxy.url, retries: 0, ...options });
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await web.close();
  });
  const fetchText = async (url, fetchOptions?) =>
    formatFetchResult(await web.fetch(url, fetchOptions), formatToolArgument);
  return { home, directory, registry, outsideHosts, web, fetchText };
}
