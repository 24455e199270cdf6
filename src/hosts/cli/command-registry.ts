import type { Command } from './command.ts';

interface CommandEntry {
  summary: string;
  loadCommand(): Promise<Command>;
}

/** A command's code is loaded only when it runs. */
export const COMMANDS: Record<string, CommandEntry> = {
  search: { summary: 'Search the web', loadCommand: async () => (await import('./commands/search.ts')).searchCommand },
  fetch: {
    summary: 'Read a page as markdown',
    loadCommand: async () => (await import('./commands/fetch.ts')).fetchCommand,
  },
  verify: {
    summary: "Check an answer's citations",
    loadCommand: async () => (await import('./commands/verify.ts')).verifyCommand,
  },
  packages: {
    summary: "List the project's dependencies as package URLs",
    loadCommand: async () => (await import('./commands/packages.ts')).packagesCommand,
  },
  extract: {
    summary: 'Convert a saved page or document',
    loadCommand: async () => (await import('./commands/extract.ts')).extractCommand,
  },
  doctor: {
    summary: 'Check the setup, and show which party sees what',
    loadCommand: async () => (await import('./commands/doctor.ts')).doctorCommand,
  },
  config: {
    summary: 'Show each setting and its origin',
    loadCommand: async () => (await import('./commands/config.ts')).configCommand,
  },
  trust: {
    summary: "Review and accept a project's .lookglass.json",
    loadCommand: async () => (await import('./commands/trust.ts')).trustCommand,
  },
  cache: {
    summary: 'Show or clear the cache and sources',
    loadCommand: async () => (await import('./commands/cache.ts')).cacheCommand,
  },
  mcp: {
    summary: 'Run the MCP server on stdio',
    loadCommand: async () => (await import('./commands/mcp.ts')).mcpCommand,
  },
  serve: {
    summary: 'Run the gateway: MCP over HTTP, for a team',
    loadCommand: async () => (await import('./commands/serve.ts')).serveCommand,
  },
  install: {
    summary: 'Set up an agent host, or add an optional component',
    loadCommand: async () => (await import('./commands/install.ts')).installCommand,
  },
};
