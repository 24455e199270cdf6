import type { Field } from '../../config/fields.ts';
import { formatFlagName, getShortFlag, isBooleanFlag } from './arguments.ts';
import type { Command } from './command.ts';
import { COMMANDS } from './command-registry.ts';
import { formatColumns } from './output.ts';

export const EXIT_CODE_HELP = 'Exit codes: 0 found, 1 nothing, 2 bad usage or configuration, 3 could not look.';

export function formatMainHelp(): string {
  return `lookglass: web search, page reading and citation checking for AI agents

Usage: lookglass COMMAND [ARGUMENTS]

${formatColumns(Object.entries(COMMANDS).map(([name, { summary }]) => [name, summary]))}

Examples:
  lookglass search "undici keep-alive timeout"
  lookglass fetch nodejs.org/api/stream.html
  lookglass fetch --help
  lookglass --llms    (a compact manual for an agent that has only a shell)

${EXIT_CODE_HELP}`;
}

export function formatFlagRow([name, field]: [string, Field]): string[] {
  const choices = (field.schema.enum as string[] | undefined)?.join('|');
  const value = isBooleanFlag(field)
    ? ''
    : ` ${choices ?? { integer: 'N', array: 'A,B' }[`${field.schema.type}`] ?? 'TEXT'}`;
  const short = getShortFlag(field) ? `-${getShortFlag(field)}, ` : '';
  return [
    short + formatFlagName(name) + value,
    field.description + (field.default ? ` Default: ${field.default}.` : ''),
  ];
}

export function formatCommandHelp(name: string, command: Command): string {
  const { operands, description, flags, examples, exitCodeHelp = EXIT_CODE_HELP } = command;
  return [
    `Usage: lookglass ${name} ${operands}`.trimEnd(),
    description ?? `${COMMANDS[name]?.summary}.`,
    formatColumns(Object.entries(flags).map(formatFlagRow)),
    `Examples:\n${examples.map((example) => `  lookglass ${name} ${example}`.trimEnd()).join('\n')}`,
    exitCodeHelp,
  ]
    .filter(Boolean)
    .join('\n\n');
}
