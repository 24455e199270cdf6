import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { domainToASCII } from 'node:url';
import { parse } from 'jsonc-parser';
import { getHomeDirectory } from '../../config/directories.ts';
import { getBareHostname } from '../../config/normalize.ts';
import { readSettingsFile } from '../../config/settings-file.ts';
import type { BuiltInTool } from './mod-protocol.ts';

/** The `deny` and `ask` rules for WebFetch and WebSearch in Claude Code's settings files, verbatim. */
export type PermissionRules = Record<'deny' | 'ask', string[]>;

const MANAGED_SETTINGS_DIRECTORIES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

function findRepositoryRoot(directory: string): string | undefined {
  if (existsSync(join(directory, '.git'))) return directory;
  return dirname(directory) === directory ? undefined : findRepositoryRoot(dirname(directory));
}

function listSettingsFiles(): string[] {
  const projectDirectory = process.env.CLAUDE_PROJECT_DIR || process.cwd();
  const managedDirectory = MANAGED_SETTINGS_DIRECTORIES[process.platform] ?? '/etc/claude-code';
  const dropInDirectory = join(managedDirectory, 'managed-settings.d');
  const dropInNames = existsSync(dropInDirectory)
    ? readdirSync(dropInDirectory).filter((name) => /^[^.].*\.json$/.test(name))
    : [];
  return [
    join(process.env.CLAUDE_CONFIG_DIR || join(getHomeDirectory(), '.claude'), 'settings.json'),
    join(projectDirectory, '.claude', 'settings.json'),
    ...[projectDirectory, findRepositoryRoot(projectDirectory) ?? projectDirectory].map((directory) =>
      join(directory, '.claude', 'settings.local.json'),
    ),
    join(managedDirectory, 'managed-settings.json'),
    ...dropInNames.map((name) => join(dropInDirectory, name)),
  ];
}

/** Called for every tool call, since Claude Code applies changes immediately. Uses what parses of an invalid file. */
export function readPermissionRules(): PermissionRules {
  const parsedFiles = listSettingsFiles().map(
    (path) => parse(new TextDecoder().decode(readSettingsFile(path))) as { permissions?: PermissionRules } | undefined,
  );
  const collectRules = (kind: keyof PermissionRules): string[] =>
    parsedFiles
      .flatMap((settings): unknown => settings?.permissions?.[kind])
      .filter((rule): rule is string => typeof rule === 'string' && /^\s*Web(Fetch|Search)\b/.test(rule));
  return { deny: collectRules('deny'), ask: collectRules('ask') };
}

/** `*` matches every host, a leading `*.` every subdomain, and any other `*` characters within one label. */
function matchesHostPattern(pattern: string, host: string): boolean {
  const name = pattern
    .trim()
    .toLowerCase()
    .replace(/\.$/, '')
    .replace(/^\[|\]$/g, '');
  if (name === '*') return true;
  const literal = (domainToASCII(name) || name).replace(/^\*\./, '').replace(/[^\w*]/g, '\\$&');
  return new RegExp(`^${name.startsWith('*.') ? '.+\\.' : ''}${literal.replace(/\*+/g, '[^.]*')}$`).test(host);
}

/** Returns the first of `rules` that matches this use of `tool`. */
export function findMatchingRule(rules: string[], tool: BuiltInTool, url?: URL): string | undefined {
  return rules.find((rule) => {
    const [, name, specifier] = rule.trim().match(/^(\w+)(?:\((.*)\))?$/) ?? [];
    if (name !== tool) return false;
    if (!specifier || specifier === '*') return true;
    return (
      url !== undefined &&
      specifier.startsWith('domain:') &&
      matchesHostPattern(specifier.slice('domain:'.length), getBareHostname(url))
    );
  });
}
