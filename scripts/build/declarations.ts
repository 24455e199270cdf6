import { execFileSync } from 'node:child_process';
import { globSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import typescript from 'typescript/package.json' with { type: 'json' };

function runTypeScript(...args: string[]): string {
  const executable = resolve('node_modules/typescript', typescript.bin.tsc);
  return execFileSync(process.execPath, [executable, ...args], { encoding: 'utf8' });
}

/** Writes to dist/types the declaration files that the public API refers to. */
export function writeDeclarations(): void {
  runTypeScript('--project', 'scripts/build/tsconfig.declarations.json');
  const listing = runTypeScript('--ignoreConfig', '--listFilesOnly', 'dist/types/index.d.ts');
  const usedPaths = new Set(listing.split(/\r?\n/).map((path) => resolve(path)));
  for (const path of globSync('dist/types/**/*.ts')) if (!usedPaths.has(resolve(path))) rmSync(path);
}
