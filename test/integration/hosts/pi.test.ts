import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

test('the pi extension loads under 80,000 characters at startup', () => {
  const script = 'require("./dist/pi-extension.cjs"); JSON.stringify(Object.keys(require.cache))';
  const loadedPaths = JSON.parse(execFileSync(process.execPath, ['-p', script], { encoding: 'utf8' }));
  expect(loadedPaths.length).toBeGreaterThan(1);
  expect(loadedPaths.map((path) => readFileSync(path, 'utf8')).join('').length).toBeLessThan(80_000);
});
