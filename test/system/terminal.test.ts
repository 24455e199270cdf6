// The CLI on a real pseudo-terminal, which util-linux's `script` provides.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { CLI_PATH, createCleanEnv, createTempDirectory } from '../support/cli.ts';
import { createFixedHandler, startServer } from '../support/server.ts';

const ESC = '\x1b';

function runInTerminal(line, env) {
  const home = createTempDirectory();
  const settings = { TERM: 'xterm', LOOKGLASS_ALLOW_HOSTS: '127.0.0.1', ...env };
  const child = spawn('script', ['-qec', `exec ${process.execPath} ${CLI_PATH} ${line}`, '/dev/null'], {
    cwd: home,
    env: createCleanEnv(home, settings),
  });
  const done = Promise.all([text(child.stdout), once(child, 'close')]).then(([screen, [code]]) => ({ screen, code }));
  return { keys: child.stdin, done };
}

test("a terminal gets progress and color, and none of a page's control sequences", async () => {
  const site = await startServer(createFixedHandler(`Some ${ESC}[2J words.`, 'text/plain'));
  const { screen } = await runInTerminal(`fetch ${site.url}`).done;
  expect(screen).toContain(`${ESC}[KReading 127.0.0.1`);
  expect(screen).toContain(`${ESC}[32mFound`);
  expect(screen).not.toContain(`${ESC}[2J`);
  expect((await runInTerminal(`fetch ${site.url}`, { NO_COLOR: '1' }).done).screen).not.toContain(`${ESC}[0m`);
});

test('Ctrl-C ends a fetch with no stack trace', async () => {
  const site = await startServer(() => run.keys.write('\x03'));
  const run = runInTerminal(`fetch ${site.url}`);
  const { code, screen } = await run.done;
  expect([code, /Error|\bat /.test(screen)]).toEqual([130, false]);
});

test('Ctrl-C also ends a custom command', async () => {
  const site = await startServer(() => run.keys.write('\x03'));
  const command = [process.execPath, '-e', `require('http').get('${site.url}')`];
  const run = runInTerminal('search words', { LOOKGLASS_CUSTOM_COMMAND: JSON.stringify(command) });
  const [socket] = await once(site.server, 'connection');
  await once(socket, 'close');
  expect((await run.done).code).toBe(130);
});
