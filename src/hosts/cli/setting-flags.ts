import { defineBoolean, type Field, type FieldValues } from '../../config/fields.ts';
import { loadConfig } from '../../config/load.ts';
import { type Config, type Options, resolveConfig, SETTINGS } from '../../config/settings.ts';

/** Removes the default, so that an absent flag does not override the settings file or a variable. */
export const toSettingFlag = <T>({ default: _, ...field }: Field<T>): Field<T> => field;

/** The settings that a flag can override for one run. */
export const SETTING_FLAGS = {
  proxy: toSettingFlag(SETTINGS.proxy),
  verbose: defineBoolean('Trace each attempt to stderr.'),
};

export function getFlagOverrides({ proxy, verbose }: FieldValues<typeof SETTING_FLAGS>): Options {
  return { proxy, trace: verbose ? 'stderr' : undefined };
}

export function loadCliConfig(flags: FieldValues<typeof SETTING_FLAGS>): Config {
  return resolveConfig(loadConfig({ overrides: getFlagOverrides(flags) }));
}
