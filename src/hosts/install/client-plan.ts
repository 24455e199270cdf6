import { join } from 'node:path';
import { resolvePackagePath } from '../../core/package-info.ts';
import { SKILL_NAMES, type SkillName } from '../skills.ts';
import type { CommandLine, McpClientLayout } from './clients.ts';
import { type EnvironmentVariables, getEnvFilePath, planEnvFile } from './environment.ts';
import {
  isSameFileTree,
  planFileEdit,
  planPathRemoval,
  readFileTree,
  UnsupportedConfigError,
  writeFileTree,
} from './files.ts';
import { formatHookCommand, setHookEntry } from './hook-entry.ts';
import { getPackageCopyDirectory, planPackageCopy } from './package-copy.ts';
import { createCommandStep, type InstallPlan, isOnPath, SERVER_NAME } from './plan.ts';
import { findServerEntry, setServerEntry } from './server-entry.ts';

/**
 * Returns an absolute path, because an editor started from the desktop lacks the shell's PATH. Under Homebrew it is the
 * stable `opt` link, because upgrades delete the versioned directory.
 */
const getNodePath = (): string => process.execPath.replace(/\/Cellar\/(node[^/]*)\/[^/]+\//, '/opt/$1/');

const getCliPath = (host: string): string => join(getPackageCopyDirectory(host), 'dist', 'cli.js');

const buildCliCommand = (host: string): CommandLine => [
  getNodePath(),
  `--env-file=${getEnvFilePath(host)}`,
  getCliPath(host),
];

const getEntryCommand = (entry: Record<string, unknown>): string[] =>
  [entry.command, entry.args].flat().filter((arg) => typeof arg === 'string');

/** Builds the server's command line. Preserves flags that the user added, such as --proxy. */
function buildCommandLine(host: string, existing: Record<string, unknown>): CommandLine {
  const previousCommand = getEntryCommand(existing);
  const flags = previousCommand.includes('mcp') ? previousCommand.slice(previousCommand.indexOf('mcp') + 1) : [];
  return [...buildCliCommand(host), 'mcp', ...flags];
}

/** @param command Undefined removes the hook. */
function planHookEdit({ hook }: McpClientLayout, command: string | undefined): InstallPlan {
  if (!hook) return { steps: [], notes: [] };
  const description = command ? 'Set up the end-of-turn check in' : 'Remove the end-of-turn check from';
  const steps = planFileEdit(hook.file, description, (text) => setHookEntry(text, hook.event, command));
  return { steps, notes: command && hook.note && steps.length > 0 ? [hook.note] : [] };
}

/** Replaces or removes a skill's directory only if it is identical to what this or the previous install wrote. */
function planSkillSync(host: string, client: McpClientLayout, selectedSkills: SkillName[]): InstallPlan {
  const plan: InstallPlan = { steps: [], notes: [] };
  const { skillsDirectory, deprecatedSkillsDirectory } = client;
  const targets = SKILL_NAMES.flatMap((skill) => [
    { skill, directory: join(skillsDirectory, skill), isSelected: selectedSkills.includes(skill) },
    ...(deprecatedSkillsDirectory
      ? [{ skill, directory: join(deprecatedSkillsDirectory, skill), isSelected: false }]
      : []),
  ]);
  for (const { skill, directory, isSelected } of targets) {
    const [installedTree, packagedTree] = [
      readFileTree(directory),
      readFileTree(resolvePackagePath(`skills/${skill}`)),
    ];
    const unmodifiedTrees = [
      new Map(),
      packagedTree,
      readFileTree(join(getPackageCopyDirectory(host), 'skills', skill)),
    ];
    if (!unmodifiedTrees.some((tree) => isSameFileTree(tree, installedTree)))
      plan.notes.push(`${directory} has other content and was not changed.`);
    else if (!isSelected) plan.steps.push(...planPathRemoval(directory));
    else if (!isSameFileTree(installedTree, packagedTree))
      plan.steps.push({ description: `Write ${directory}`, run: () => writeFileTree(directory, packagedTree) });
  }
  return plan;
}

/** An entry without a command, such as a gateway's URL and token, can only have been written by the user. */
const isRemoteEntry = (entry: Record<string, unknown> | undefined): boolean => entry !== undefined && !entry.command;

export function planClientInstall(
  host: string,
  client: McpClientLayout,
  skills: SkillName[],
  variables: EnvironmentVariables,
): InstallPlan {
  const { settingsFile, format, section, cliArguments } = client;
  let isNew = false;
  let previousCommand: string[] = [];
  const edits = planFileEdit(settingsFile, `Set up the server "${SERVER_NAME}" in`, (text) => {
    const existing = findServerEntry(format, text, section);
    isNew = !existing;
    previousCommand = getEntryCommand(existing ?? {});
    if (isRemoteEntry(existing))
      throw new UnsupportedConfigError(`already has a server "${SERVER_NAME}" that is not a local command`);
    return setServerEntry(
      format,
      text,
      section,
      client.buildEntry(buildCommandLine(host, existing ?? {}), existing ?? {}),
    );
  });
  const clientCommandSteps =
    cliArguments && isNew && isOnPath(host)
      ? [createCommandStep(host, [...cliArguments.add, ...buildCommandLine(host, {})])]
      : [];
  // A custom command, such as torsocks, may have been the server's only proxy configuration.
  const replacementNotes =
    isNew || previousCommand.includes(getCliPath(host))
      ? []
      : [
          `The entry's command changes from \`${previousCommand.join(' ')}\`. If that set a proxy, install again with --proxy.`,
        ];
  const envFilePlan = planEnvFile(host, variables);
  const hookPlan = planHookEdit(client, formatHookCommand(buildCliCommand(host)));
  const skillPlan = planSkillSync(host, client, skills);
  return {
    steps: [
      ...planPackageCopy(host, skills),
      ...envFilePlan.steps,
      ...clientCommandSteps,
      ...edits,
      ...hookPlan.steps,
      ...skillPlan.steps,
    ],
    notes: [...replacementNotes, ...envFilePlan.notes, ...hookPlan.notes, ...skillPlan.notes],
  };
}

export function planClientRemoval(host: string, client: McpClientLayout): InstallPlan {
  const { settingsFile, format, section, cliArguments } = client;
  const { steps, notes } = planSkillSync(host, client, []);
  const edits = planFileEdit(settingsFile, `Remove the server "${SERVER_NAME}" from`, (text) => {
    if (!isRemoteEntry(findServerEntry(format, text, section))) return setServerEntry(format, text, section, undefined);
    notes.push(`The server "${SERVER_NAME}" in ${settingsFile} is not a local command and was not changed.`);
    return text;
  });
  const entrySteps =
    cliArguments && edits.length > 0 && isOnPath(host) ? [createCommandStep(host, cliArguments.remove)] : edits;
  return {
    steps: [
      ...entrySteps,
      ...planHookEdit(client, undefined).steps,
      ...steps,
      ...[getEnvFilePath(host), getPackageCopyDirectory(host)].flatMap(planPathRemoval),
    ],
    notes,
  };
}
