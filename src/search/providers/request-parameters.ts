import type { Config } from '../../config/settings.ts';
import type { Freshness } from '../types.ts';

const DAYS_BY_FRESHNESS: Record<Freshness, number> = { day: 1, week: 7, month: 31, year: 365 };

export const getFreshnessStartDate = (freshness: Freshness): Date =>
  new Date(Date.now() - DAYS_BY_FRESHNESS[freshness] * 86_400_000);

/** Splits the `language` setting into lowercase subtags. A missing region is replaced by the most likely one. */
export function parseLocaleSetting(
  config: Config,
): { language: string; region: string; hasExplicitRegion: boolean } | undefined {
  if (!config.language) return undefined;
  const [language = '', ...subtags] = config.language.toLowerCase().split('-');
  const explicitRegion = subtags.find((subtag) => /^[a-z]{2}$/.test(subtag));
  const script = subtags.find((subtag) => /^[a-z]{4}$/.test(subtag));
  const region = explicitRegion ?? new Intl.Locale(language, { script }).maximize().region?.toLowerCase() ?? '';
  return { language, region, hasExplicitRegion: explicitRegion !== undefined };
}
