// Installs and builds whatever is missing or out of date. It writes only to stderr: stdout belongs to the result.
import { execSync } from 'node:child_process';
import { globSync, statSync } from 'node:fs';

const getModifiedMs = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const runCommand = (command: string): unknown => execSync(command, { stdio: ['ignore', 2, 2] });

if (getModifiedMs('node_modules/.package-lock.json') < getModifiedMs('package-lock.json')) {
  runCommand('npm ci --include=dev --ignore-scripts --no-audit --no-fund');
}

const buildInputs = globSync(['{src,scripts,skills}/**', 'package.json', 'package-lock.json']);
if (getModifiedMs('dist/LICENSES.md') < Math.max(...buildInputs.map(getModifiedMs)))
  runCommand('node scripts/build.ts');
