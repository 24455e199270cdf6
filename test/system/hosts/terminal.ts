import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import which from 'which';
import { runProcess } from '../../support/processes.ts';

/** Runs `command` in a real terminal, on a tmux server that belongs to this test. */
export async function startTerminal(user, command, { env, columns = 100, rows = 70 } = {}) {
  const options = { cwd: user.project, env: { ...user.env, SHELL: '/bin/sh', COLORTERM: 'truecolor', ...env } };
  const tmux = (...args) =>
    runProcess(which.sync('tmux'), ['-S', join(user.home, 'tmux'), '-f', '/dev/null', ...args], options);
  await tmux('new-session', '-d', '-x', `${columns}`, '-y', `${rows}`, ...command);
  const pid = (await tmux('display-message', '-p', '#{pane_pid}')).stdout.trim();
  onTestFinished(async () => {
    await tmux('kill-server');
    // The process writes to the home directory while it exits.
    await runProcess('tail', [`--pid=${pid}`, '-s', '0.05', '-f', '/dev/null'], { timeout: 10_000 });
  });
  const readScreen = async (...flags) => (await tmux('capture-pane', '-p', ...flags)).stdout;
  return {
    readScreen,
    pressKeys: (...keys) => tmux('send-keys', ...keys),
    waitForText: (text) => expect.poll(() => readScreen(), { timeout: 60_000, interval: 100 }).toMatch(text),
  };
}
