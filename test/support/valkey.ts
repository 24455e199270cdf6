import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { createTempDirectory } from './cli.ts';

export const PASSWORD = 'p@ss/w:rd#hunter2%';

async function findFreePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Starts `valkey-server`, or `redis-server` if that is not on the PATH, for one test. Its data survives a kill. */
export async function startValkey(getExtraArgs = (port) => ['--port', port]) {
  const port = await findFreePort();
  const directory = createTempDirectory();
  const commonArgs = ['--bind', '127.0.0.1', '--requirepass', PASSWORD, '--dir', directory, '--appendonly', 'yes'];
  const launchScript = 'exec "$(command -v valkey-server || echo redis-server)" "$@"';
  let child;
  let closed;
  const valkey = {
    port,
    directory,
    url: `valkey://:${encodeURIComponent(PASSWORD)}@127.0.0.1:${port}`,
    async start() {
      child = spawn('sh', ['-c', launchScript, 'sh', ...commonArgs, ...getExtraArgs(port)], {
        stdio: ['ignore', 'pipe', 'inherit'],
      });
      closed = once(child, 'close');
      await new Promise((resolve, reject) => {
        child.stdout.on('data', (log) => /Ready to accept/.test(log) && resolve());
        closed.then(() => reject(new Error('The server did not start.')));
      });
    },
    signal: (name) => child.kill(name),
    kill() {
      child.kill('SIGKILL');
      return closed;
    },
  };
  await valkey.start();
  onTestFinished(valkey.kill);
  return valkey;
}
