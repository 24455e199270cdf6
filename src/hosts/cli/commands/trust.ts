import { createInterface } from 'node:readline/promises';
import { getWorkingDirectory } from '../../../config/directories.ts';
import { defineBoolean, type Field } from '../../../config/fields.ts';
import { formatSetting } from '../../../config/redact.ts';
import { SETTINGS, type SettingKey } from '../../../config/settings.ts';
import { parseSettingsFile } from '../../../config/settings-file.ts';
import {
  findProjectConfigFile,
  PROJECT_CONFIG_FILE_NAME,
  type ProjectConfigFile,
  saveTrustDecision,
  type TrustDecision,
} from '../../../config/trust.ts';
import { UsageError } from '../../../core/result.ts';
import { assertMaxOperands } from '../arguments.ts';
import { type Command, EXIT_CODES } from '../command.ts';
import { writeStdout } from '../terminal.ts';

const FLAGS = {
  yes: { ...defineBoolean('Trust the file without a prompt.'), alias: 'y' },
  ignore: defineBoolean('Ignore the file: calls run without it, until it changes.'),
};

function formatSettingsReview({ path, bytes }: ProjectConfigFile): string {
  const settings = Object.entries(parseSettingsFile(bytes, path)) as [SettingKey, unknown][];
  const lines = settings.map(
    ([key, value]) => `  ${key}: ${formatSetting(key, value)}\n      ${(SETTINGS[key] as Field).description}`,
  );
  return `${path} sets:\n${lines.join('\n') || '  nothing'}\n`;
}

async function promptForTrust(): Promise<boolean> {
  if (!process.stdin.isTTY)
    throw new UsageError('Not trusted: there is no terminal to ask on. The user can pass --yes.');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D reject the promise, and count as "no".
  const answer = await terminal.question('Trust this file? [y/N] ').catch(() => '');
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

async function applyTrustDecision(file: ProjectConfigFile, decision: TrustDecision): Promise<number> {
  saveTrustDecision(file, decision, process.env);
  await writeStdout(`${file.path} is ${decision} until it changes.`);
  return 0;
}

export const trustCommand: Command<typeof FLAGS> = {
  operands: '',
  description: `Review the nearest ${PROJECT_CONFIG_FILE_NAME} and let it take effect. It can name commands, servers and proxies.`,
  flags: FLAGS,
  examples: ['', '--yes', '--ignore'],
  async run(operands, { yes, ignore }) {
    assertMaxOperands(0, operands);
    const file = findProjectConfigFile(getWorkingDirectory());
    if (!file) throw new UsageError(`There is no ${PROJECT_CONFIG_FILE_NAME} in this directory or its ancestors.`);
    if (ignore) return applyTrustDecision(file, 'ignored');
    await writeStdout(formatSettingsReview(file));
    if (yes || (await promptForTrust())) return applyTrustDecision(file, 'trusted');
    await writeStdout('Nothing was changed.');
    return EXIT_CODES.nothing;
  },
};
