// Writes the tables of docs/tools.md and docs/configuration.md from the code. With --check it only compares.
import { readFileSync, writeFileSync } from 'node:fs';
import { type Field, toKebabCase, toSnakeCase } from '../src/config/fields.ts';
import { getVariableName, SETTINGS, type SettingKey } from '../src/config/settings.ts';
import { createFailure, REASONS } from '../src/core/result.ts';
import { TOOLS } from '../src/tools/registry.ts';

const formatCode = (value: unknown): string => (value === undefined ? '' : `\`${value}\``);
const formatTable = (head: string[], rows: string[][]): string =>
  [head, head.map(() => '---'), ...rows]
    .map((row) => `| ${row.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

function formatToolSection({ name, command, description, fields }: (typeof TOOLS)[number]): string {
  const rows = Object.entries(fields).map(([key, field], index) => [
    field.isHiddenFromModels ? '' : formatCode(toSnakeCase(key)),
    index === 0 ? 'first argument' : `${formatCode(`--${toKebabCase(key)}`)}, ${formatCode(key)}`,
    field.expectedFormat + (field.default ? `; default ${formatCode(field.default)}` : ''),
    field.description,
  ]);
  const names = `\`lookglass ${command}\`, \`web.${command}()\`.`;
  return `## ${name}\n\n${names} ${description}\n\n${formatTable(['Parameter', 'Flag, library option', 'Value', 'Meaning'], rows)}`;
}

const settings = Object.entries<Field>(SETTINGS).map(([key, field]) => [
  `${formatCode(key)}<br>${formatCode(getVariableName(key as SettingKey))}`,
  field.expectedFormat + (field.default === undefined ? '' : `; default ${formatCode(field.default)}`),
  field.description,
]);
const reasons = REASONS.map((reason) => [formatCode(reason), createFailure(reason, '').next]);
const GENERATED = {
  'docs/tools.md': [
    ...TOOLS.map(formatToolSection),
    `## Reasons\n\n${formatTable(['`reason`', 'The usual `next`'], reasons)}`,
  ].join('\n\n'),
  'docs/configuration.md': `## Settings\n\n${formatTable(['Key and variable', 'Value', 'Meaning'], settings)}`,
};

const MARKER = '<!-- The rest is written by `npm run docs`. -->';
for (const [path, tables] of Object.entries(GENERATED)) {
  const currentText = readFileSync(path, 'utf8');
  const text = `${currentText.split(MARKER)[0]}${MARKER}\n\n${tables}\n`;
  if (!process.argv.includes('--check')) writeFileSync(path, text);
  else if (text !== currentText) throw new Error(`${path} is out of date. Run npm run docs.`);
}
