// Writes the tree of a release branch to a directory: the built package, with nothing to install or run.
// Claude Code and pi build nothing when they install from git, so they need this tree and not the sources.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

interface Manifest {
  name: string;
  version: string;
  files: string[];
  scripts?: object;
  devDependencies?: object;
}

const root = fileURLToPath(new URL('..', import.meta.url));
const readManifest = (directory: string): Manifest => JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'));
const { scripts, devDependencies, ...manifest } = readManifest(root);

function exitWithUsageError(message: string): never {
  console.error(message);
  process.exit(2);
}

if (!process.argv[2]) exitWithUsageError('Usage: npm run release -- DIRECTORY');
const target = resolve(process.env.INIT_CWD ?? '.', process.argv[2]);
const existingNames = existsSync(target) ? readdirSync(target).filter((name) => name !== '.git') : [];
const previous = existingNames.includes('package.json') ? readManifest(target) : undefined;
if (existingNames.length > 0 && (previous?.name !== manifest.name || previous.scripts)) {
  exitWithUsageError(`${target} is neither empty nor an earlier release tree.`);
}

execFileSync(process.execPath, ['scripts/build.ts', '--types'], { cwd: root, stdio: 'inherit' });
for (const name of [...manifest.files, 'README.md', 'LICENSE']) {
  rmSync(join(target, name), { recursive: true, force: true });
  cpSync(join(root, name), join(target, name), { recursive: true });
}
writeFileSync(join(target, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
// The built files must arrive byte for byte, whatever git's line-end settings.
writeFileSync(join(target, '.gitattributes'), '* -text\n');
console.log(`Wrote ${manifest.name} ${manifest.version} to ${target}`);
