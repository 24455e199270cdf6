import { statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { defineBoolean } from '../../../config/fields.ts';
import { loadConfig } from '../../../config/load.ts';
import { resolveConfig } from '../../../config/settings.ts';
import { UsageError } from '../../../core/result.ts';
import { findRegistries } from '../../../packages/load-package.ts';
import { formatPackageUrl } from '../../../packages/package-url.ts';
import { listDirectDependencies } from '../../../packages/project/dependencies.ts';
import { applyInstalledVersions } from '../../../packages/project/installed-versions.ts';
import type { ProjectDependency } from '../../../packages/project/types.ts';
import type { Runtime } from '../../../runtime.ts';
import { createRuntime } from '../../../tools/create-runtime.ts';
import { qualifyToolName } from '../../claude/mod-protocol.ts';
import { getProjectDirectory } from '../../project-directory.ts';
import { loadProjectNote } from '../../project-note.ts';
import { assertMaxOperands } from '../arguments.ts';
import { type Command, EXIT_CODES } from '../command.ts';
import { formatColumns, getOutputFormat, OUTPUT_FLAGS, printResult } from '../output.ts';
import { writeStderr, writeStdout } from '../terminal.ts';

const FLAGS = {
  hook: defineBoolean("Print the note for the start of a session, as Claude Code's SessionStart hook."),
  ...OUTPUT_FLAGS,
};

/** Merges the declarations of one release by several members of a workspace. Paths are relative to `directory`. */
function buildEntries(dependencies: ProjectDependency[], directory: string, runtime: Runtime) {
  const toRelativePath = (path: string): string => relative(directory, path) || '.';
  async function buildEntry(dependency: ProjectDependency, declarations: ProjectDependency[]) {
    const { type, name, alias, version, range, origin, file } = dependency;
    const registries = await findRegistries(dependency, dependency, runtime);
    return {
      url: formatPackageUrl({ type, name, version }),
      type,
      name,
      alias,
      version,
      range,
      development: declarations.every(({ isDevelopment }) => isDevelopment),
      origin: origin.kind,
      private: !registries.ok || registries.value.some(({ privacy }) => privacy === 'private'),
      file: toRelativePath(file),
      members: [...new Set(declarations.map((declaration) => toRelativePath(declaration.directory)))],
    };
  }
  const groups = Map.groupBy(dependencies, ({ type, name, version, range, origin }) =>
    JSON.stringify([type, name, version ?? range, origin.kind]),
  );
  return Promise.all(groups.values().flatMap((group) => (group[0] ? [buildEntry(group[0], group)] : [])));
}

function formatEntries(entries: Awaited<ReturnType<typeof buildEntries>>): string {
  const hasSeveralMembers = new Set(entries.flatMap(({ members }) => members)).size > 1;
  const rows = entries.map(({ url, alias, version, range, development, origin, private: isPrivate, file, members }) => {
    const notes = [
      !version && origin !== 'local' && `not locked${range ? `: ${range.slice(0, 40)}` : ''}`,
      alias && `as ${alias}`,
      development && 'development',
      origin === 'default' || origin === 'registry' ? isPrivate && 'private' : `${origin} source`,
      hasSeveralMembers &&
        `in ${members.slice(0, 2).join(', ')}${members.length > 2 ? ` and ${members.length - 2} more` : ''}`,
    ];
    return [url, file, notes.filter(Boolean).join('; ')].map((cell) => cell.replace(/\s+/g, ' '));
  });
  return formatColumns(rows, '');
}

export const packagesCommand: Command<typeof FLAGS> = {
  operands: '[DIRECTORY]',
  description: "List the project's direct dependencies as package URLs, which fetch reads. Sends no request.",
  flags: FLAGS,
  examples: ['', '--json', 'services/api'],
  async run(operands, flags) {
    assertMaxOperands(1, operands);
    if (flags.hook) {
      const note = await loadProjectNote(process.env.CLAUDE_PROJECT_DIR, qualifyToolName('web_fetch'));
      if (note) await writeStdout(note);
      return 0;
    }
    const config = resolveConfig(loadConfig());
    const directory = operands[0] ? resolve(operands[0]) : getProjectDirectory(config);
    if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory())
      throw new UsageError(`${directory} is not a directory.`);
    const { dependencies, errors } = await listDirectDependencies(directory);
    const runtime = createRuntime(config, { projectDirectory: directory });
    const packages = await buildEntries(await applyInstalledVersions(dependencies), directory, runtime);
    const status = errors.length > 0 ? 'could_not_look' : packages.length > 0 ? 'found' : 'nothing';
    const format = getOutputFormat(flags);
    if (packages.length > 0 || format !== 'text')
      await printResult({ status, directory, packages, errors }, format, () => formatEntries(packages));
    if (format === 'text') {
      for (const error of errors) await writeStderr(`lookglass: ${error}`);
      if (status === 'nothing')
        await writeStderr(`Found no npm, PyPI, Cargo, Go or Maven dependencies in ${directory}.`);
    }
    return EXIT_CODES[status];
  },
};
