import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { getHomeDirectory } from '../../config/directories.ts';
import { readSettingsFile } from '../../config/settings-file.ts';
import { EXTRA_CA_VARIABLE, listForwardedVariables } from './environment.ts';
import { jsonFormat } from './json.ts';
import { SERVER_NAME } from './plan.ts';
import type { ServerEntry, SettingsFormat } from './server-entry.ts';
import { tomlFormat } from './toml.ts';

export type CommandLine = [string, ...string[]];

/** Where and how an MCP client stores the user's servers and skills. */
export interface McpClientLayout {
  settingsFile: string;
  format: SettingsFormat;
  section: string;
  skillsDirectory: string;
  /** The client also loads skills from here, so a copy from an earlier install would be listed twice. */
  deprecatedSkillsDirectory?: string;
  /** Set if the client can run `verify --hook`. It goes in `hooks[event]` of a JSON file; `note` is printed when it is added. */
  hook?: { file: string; event: string; note?: string };
  buildEntry(commandLine: CommandLine, existing: Record<string, unknown>): ServerEntry;
  /** Arguments for the client's own CLI. Set only if that CLI preserves the rest of the settings file. */
  cliArguments?: { add: string[]; remove: string[] };
}

const resolveHomePath = (...path: string[]): string => join(getHomeDirectory(), ...path);
const getXdgConfigDirectory = (): string => process.env.XDG_CONFIG_HOME || resolveHomePath('.config');
const splitCommandLine = ([command, ...args]: CommandLine): ServerEntry => ({ command, args });

/** Adds the shell's NODE_EXTRA_CA_CERTS, which a corporate proxy needs, to the entry's variables under `key`. */
function buildExtraCaEntry(key: string, existing: Record<string, unknown>): ServerEntry {
  const file = process.env[EXTRA_CA_VARIABLE];
  return file ? { [key]: { ...(existing[key] as object), [EXTRA_CA_VARIABLE]: resolve(file) } } : {};
}

const buildDefaultEntry: McpClientLayout['buildEntry'] = (commandLine, existing) => ({
  ...splitCommandLine(commandLine),
  ...buildExtraCaEntry('env', existing),
});

function getAppSettingsDirectory(): string {
  if (process.platform === 'win32') return process.env.APPDATA || resolveHomePath('AppData', 'Roaming');
  return process.platform === 'darwin' ? resolveHomePath('Library', 'Application Support') : getXdgConfigDirectory();
}

export const MCP_CLIENTS = {
  codex(): McpClientLayout {
    const directory = process.env.CODEX_HOME || resolveHomePath('.codex');
    return {
      settingsFile: join(directory, 'config.toml'),
      format: tomlFormat,
      section: 'mcp_servers',
      skillsDirectory: resolveHomePath('.agents', 'skills'),
      deprecatedSkillsDirectory: join(directory, 'skills'),
      hook: {
        file: join(directory, 'hooks.json'),
        event: 'Stop',
        note: 'Codex runs the end-of-turn citation check only after you trust it, with /hooks.',
      },
      // Codex passes a server only the variables named here.
      buildEntry: (commandLine, { env_vars: forwardedNames }) => ({
        ...splitCommandLine(commandLine),
        env_vars: [
          ...new Set([
            ...(Array.isArray(forwardedNames) ? forwardedNames : []),
            ...listForwardedVariables(),
            EXTRA_CA_VARIABLE,
          ]),
        ],
      }),
      cliArguments: { add: ['mcp', 'add', SERVER_NAME, '--'], remove: ['mcp', 'remove', SERVER_NAME] },
    };
  },
  cursor: (): McpClientLayout => ({
    settingsFile: resolveHomePath('.cursor', 'mcp.json'),
    format: jsonFormat,
    section: 'mcpServers',
    skillsDirectory: resolveHomePath('.cursor', 'skills'),
    buildEntry: buildDefaultEntry,
  }),
  // `code --add-mcp` is not used: it has no command for removal.
  vscode: (): McpClientLayout => ({
    settingsFile: join(getAppSettingsDirectory(), 'Code', 'User', 'mcp.json'),
    format: jsonFormat,
    section: 'servers',
    skillsDirectory: resolveHomePath('.copilot', 'skills'),
    buildEntry: (commandLine, existing) => ({ type: 'stdio', ...buildDefaultEntry(commandLine, existing) }),
  }),
  // `opencode mcp add` is not used: it moves other servers' comments, and has no command for removal.
  opencode(): McpClientLayout {
    const file = join(getXdgConfigDirectory(), 'opencode', 'opencode.json');
    // OpenCode reads both .json and .jsonc, so an existing entry stays in its file.
    const hasEntry = readSettingsFile(file)?.includes(`"${SERVER_NAME}"`);
    return {
      settingsFile: !hasEntry && existsSync(`${file}c`) ? `${file}c` : file,
      format: jsonFormat,
      section: 'mcp',
      skillsDirectory: join(getXdgConfigDirectory(), 'opencode', 'skills'),
      buildEntry: (command, existing) => ({ type: 'local', command, ...buildExtraCaEntry('environment', existing) }),
    };
  },
  antigravity: (): McpClientLayout => ({
    settingsFile: resolveHomePath('.gemini', 'config', 'mcp_config.json'),
    format: jsonFormat,
    section: 'mcpServers',
    skillsDirectory: resolveHomePath('.gemini', 'config', 'skills'),
    buildEntry: buildDefaultEntry,
  }),
  // `gemini mcp add` is not used: it expands each $VARIABLE in other servers' entries, including secrets.
  gemini(): McpClientLayout {
    const directory = join(process.env.GEMINI_CLI_HOME || getHomeDirectory(), '.gemini');
    return {
      settingsFile: join(directory, 'settings.json'),
      format: jsonFormat,
      section: 'mcpServers',
      skillsDirectory: join(directory, 'skills'),
      hook: { file: join(directory, 'settings.json'), event: 'AfterAgent' },
      buildEntry: buildDefaultEntry,
    };
  },
};
