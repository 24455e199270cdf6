// biome.json enforces the layers and bans cycles. These are the rules that it cannot express.
import { globSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import biome from '../../biome.json' with { type: 'json' };
import manifest from '../../package.json' with { type: 'json' };
import { VERSION } from '../../src/core/package-info.ts';

const NETWORK_MODULE = /^(node:)?(https?|http2|net|tls|dns|dgram)(\/|$)|^(socks|undici)$/;
const VALUE_IMPORT =
  /^(?:import|export) (?!type )(?:[^;]*? from )?'([^']+)';|\b(?:import|getBuiltinModule)\('([^']+)'\)/gm;
const paths = globSync('src/**/*.ts').map((path) => path.replaceAll('\\', '/'));

test('every source directory is a layer in biome.json', () => {
  const layers = biome.overrides.flatMap(({ includes }) => includes);
  const directories = new Set(paths.flatMap((path) => path.match(/^src\/(?!launchers)[^/]+\//) ?? []));
  expect(directories.size).toBeGreaterThan(10);
  expect([...directories].filter((directory) => !layers.includes(`${directory}**`))).toEqual([]);
});

test('no source directory has more than 20 files', () => {
  const largeDirectories = [...Map.groupBy(paths, dirname)].filter(([, files]) => files.length > 20);
  expect(largeDirectories.map(([directory]) => directory)).toEqual([]);
});

test('only net/ and the gateway listener import network modules', () => {
  const hasNetworkImport = (path) =>
    readFileSync(path, 'utf8')
      .matchAll(VALUE_IMPORT)
      .some((match) => NETWORK_MODULE.test(match[1] ?? match[2]));
  expect(paths.filter((path) => !/^src\/(net|hosts\/gateway)\//.test(path) && hasNetworkImport(path))).toEqual([]);
});

test('VERSION matches package.json', () => {
  expect(VERSION).toBe(manifest.version);
});
