// Bundles src/ and every library that it uses into dist/, so that the package has no dependencies.
import { chmodSync, cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';
import manifest from '../package.json' with { type: 'json' };
import { writeAnydocModule } from './build/anydoc.ts';
import { constantExportsPlugin } from './build/constant-exports.ts';
import { constantsPlugin } from './build/constants.ts';
import { writeDeclarations } from './build/declarations.ts';
import { eagerFunctionsPlugin } from './build/eager-functions.ts';
import { jsonAssetsPlugin } from './build/json-assets.ts';
import { lazyRequirePlugin } from './build/lazy-require.ts';
import { writeLicenses } from './build/licenses.ts';
import { pdfjsPlugin } from './build/pdfjs.ts';

const external = Object.keys(manifest.peerDependencies);

// An old Node must be able to parse the launchers, and the Claude Code mod runs outside Node. Each is a single file.
const STANDALONE_ENTRIES = {
  index: 'src/launchers/library.ts',
  cli: 'src/launchers/cli.ts',
  'claude-hook': 'src/launchers/claude-hook.ts',
  'pi/lookglass': 'src/launchers/pi.ts',
  'claude/mod': 'src/hosts/claude/mod.ts',
};

/**
 * Every file costs start-up time, so each stage of a plain fetch is one chunk: these modules, and those of their static
 * imports that no earlier stage has.
 */
const CHUNK_GROUPS = Object.entries({
  tools: /src.(config.load|tools.registry|hosts.compile-cache|core.package-info)\.ts$/,
  runtime:
    /src.(tools.(create-runtime|run-tool)|config.optional-components|store.public-urls|hosts.project-directory)\.ts$/,
  terminal: /src.hosts.cli.(arguments|command|output|terminal|setting-flags)\.ts$/,
  'tool-command': /src.hosts.cli.(tool-command|commands.(fetch|search))\.ts$/,
  network: /src.net.transport\.ts$/,
  pages: /src.fetch.fetch-page\.ts$/,
  formats: /src.extract.format-registry\.ts$/,
  parser: /node_modules.htmlparser2.dist.index\.js$/,
  html: /src.extract.(extract|html.frames)\.ts$/,
  download: /src.fetch.(download-page|convert-page|readers.direct)\.ts$/,
}).map(([name, test], index, groups) => ({ name, test, priority: groups.length - index }));

process.chdir(join(import.meta.dirname, '..'));
for (const directory of ['dist', '.compile-cache']) rmSync(directory, { recursive: true, force: true });

// Each dynamic import starts a chunk, so a call loads only the code that it uses. CommonJS loads faster than ES modules.
const { output } = await build({
  input: {
    cli: 'src/hosts/cli/main.ts',
    library: 'src/index.ts',
    worker: 'src/worker.ts',
    'pi-extension': 'src/hosts/pi/extension.ts',
    'verify-hook': 'src/hosts/end-of-turn/hook.ts',
    'claude-hook': 'src/hosts/claude/hook.ts',
  },
  platform: 'node',
  external,
  resolve: { mainFields: ['module', 'main'] },
  checks: { ineffectiveDynamicImport: false, pluginTimings: false },
  plugins: [
    pdfjsPlugin,
    constantsPlugin,
    lazyRequirePlugin,
    jsonAssetsPlugin,
    constantExportsPlugin,
    eagerFunctionsPlugin,
  ],
  makeAbsoluteExternalsRelative: false,
  optimization: { inlineConst: { mode: 'all', pass: 3 } },
  output: {
    dir: 'dist',
    format: 'cjs',
    strict: true,
    dynamicImportInCjs: false,
    entryFileNames: '[name].cjs',
    chunkFileNames: '[name]-[hash].cjs',
    // `--readable` keeps function names, for profiling.
    minify: !process.argv.includes('--readable'),
    comments: false,
    codeSplitting: { groups: CHUNK_GROUPS },
  },
});

for (const [name, input] of Object.entries(STANDALONE_ENTRIES)) {
  await build({
    input,
    platform: 'node',
    external: (id) => external.includes(id) || id.endsWith('.cjs'),
    makeAbsoluteExternalsRelative: false,
    transform: { target: 'es2020' },
    output: { file: `dist/${name}.js` },
  });
}

writeAnydocModule();
chmodSync('dist/cli.js', 0o755);
// An install may leave out skills/, but `--llms` and pi's commands still need the texts.
for (const name of readdirSync('skills')) cpSync(`skills/${name}/SKILL.md`, `dist/skills/${name}.md`);
if (process.argv.includes('--types')) writeDeclarations();
// scripts/setup.ts takes this file as the sign of a complete build.
writeLicenses(output.flatMap((chunk) => (chunk.type === 'chunk' ? chunk.moduleIds : [])));
