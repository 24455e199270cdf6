import { defineBoolean } from '../../../config/fields.ts';
import { getUserConfigPath, loadSettings } from '../../../config/load.ts';
import { formatSetting, redactSetting } from '../../../config/redact.ts';
import { buildSettingsJsonSchema, SETTING_KEYS } from '../../../config/settings.ts';
import { selectReaderNames } from '../../../fetch/readers/registry.ts';
import { listWebProviders } from '../../../search/provider-registry.ts';
import { assertMaxOperands } from '../arguments.ts';
import type { Command } from '../command.ts';
import { formatColumns, getOutputFormat, OUTPUT_FLAGS, printResult } from '../output.ts';
import { getFlagOverrides, loadCliConfig, SETTING_FLAGS } from '../setting-flags.ts';
import { writeStdout } from '../terminal.ts';

const FLAGS = { schema: defineBoolean('Print the JSON Schema of a settings file.'), ...OUTPUT_FLAGS, ...SETTING_FLAGS };

export const configCommand: Command<typeof FLAGS> = {
  operands: '',
  description: 'Show each setting that applies in this directory, and its origin. Secrets are masked.',
  flags: FLAGS,
  examples: ['', '--json'],
  async run(operands, flags) {
    assertMaxOperands(0, operands);
    if (flags.schema) return writeStdout(JSON.stringify(buildSettingsJsonSchema(), null, 2)).then(() => 0);
    const loaded = loadSettings({ overrides: getFlagOverrides(flags) });
    const config = loadCliConfig(flags);
    const effective = { ...config, providers: listWebProviders(config), readers: selectReaderNames('auto', config) };
    const settings = SETTING_KEYS.map((key) => ({
      key,
      value: effective[key],
      origin: loaded[key]?.origin ?? 'default',
    }));
    const result = Object.fromEntries(
      settings.map(({ key, value, origin }) => [key, { value: redactSetting(key, value), origin }]),
    );
    await printResult(result, getOutputFormat(flags), () => {
      const definedSettings = settings.filter(({ value }) => value !== undefined);
      const unsetKeys = settings.filter(({ value }) => value === undefined).map(({ key }) => key);
      const rows = definedSettings.map(({ key, value, origin }) => [key, `${formatSetting(key, value)}  (${origin})`]);
      return `${formatColumns(rows, '')}\n\nNot set: ${unsetKeys.join(', ')}.\nYour settings file: ${getUserConfigPath()}`;
    });
    return 0;
  },
};
