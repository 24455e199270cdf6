// Builds the package for `npm pack`, and for an install from a git URL.
import { execSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join, sep } from 'node:path';

const runCommand = (command: string): unknown => execSync(command, { stdio: ['ignore', 2, 2] });

// Under `npm install -g git+URL`, npm hands -g on to the install that should bring its temporary clone the build tools.
// That one brings none, and leaves a link to the clone where the package is about to be unpacked.
const { npm_config_cache: cacheDirectory = '', npm_config_global: isGlobal, npm_package_name: name } = process.env;
const isTemporaryClone = existsSync(cacheDirectory) && realpathSync('.').startsWith(realpathSync(cacheDirectory) + sep);
if (isTemporaryClone && isGlobal === 'true' && name) {
  const target = join(execSync('npm root', { encoding: 'utf8' }).trim(), name);
  if (existsSync(target) && lstatSync(target).isSymbolicLink() && realpathSync(target) === realpathSync('.')) {
    unlinkSync(target);
    mkdirSync(target);
  }
  runCommand('npm ci --global=false --include=dev --ignore-scripts --no-audit --no-fund');
}

runCommand('node scripts/build.ts --types');
