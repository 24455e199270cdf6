import { defineBoolean, defineEnum, parseField } from '../../../config/fields.ts';
import { loadConfig } from '../../../config/load.ts';
import { type Config, resolveConfig } from '../../../config/settings.ts';
import { toProblem, UsageError } from '../../../core/result.ts';
import { describeStoreLocation, listCorruptDatabasePaths, openStore } from '../../../store/open-store.ts';
import { createStoreFailure } from '../../../store/probe-store.ts';
import { STORE_NAMESPACES, type StoreNamespace, type StoreUsage } from '../../../store/store.ts';
import { assertMaxOperands } from '../arguments.ts';
import { type Command, EXIT_CODES } from '../command.ts';
import { formatColumns, getOutputFormat, OUTPUT_FLAGS, printResult } from '../output.ts';
import { writeStderr } from '../terminal.ts';

const flags = {
  sources: defineBoolean('With clear: also delete the sources, so that earlier citations can no longer be checked.'),
  cooldowns: defineBoolean('With clear: also delete the cooldowns of rate-limited hosts and providers.'),
  ...OUTPUT_FLAGS,
};

const NAMESPACE_DESCRIPTIONS: Record<StoreNamespace, string> = {
  cache: 'pages and search results',
  texts: 'source texts, for verify',
  sources: 'ids and their URLs',
  state: 'cooldowns and rate limits',
};

interface StoreReport {
  store: string;
  cleared: StoreNamespace[];
  namespaces: StoreUsage;
  corruptDatabases: string[];
}

const formatMegabytes = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MB`;

function formatStoreReport({ store, cleared, namespaces, corruptDatabases }: StoreReport, config: Config): string {
  const rows = STORE_NAMESPACES.map((name) => {
    const { entries, bytes } = namespaces[name];
    return [name, `${entries}`, formatMegabytes(bytes), NAMESPACE_DESCRIPTIONS[name]];
  });
  const limitNote = config.store === 'files' ? ` (limit ${formatMegabytes(config['limits.store'])})` : '';
  const memoryNote = config.store === 'memory' ? ' (each process has its own, and nothing is on disk)' : '';
  const sourcesNote = cleared.includes('sources') ? '' : ' Sources are retained; --sources clears them too.';
  return [
    ...(cleared.length > 0 ? [`Cleared: ${cleared.join(', ')}.${sourcesNote}`] : []),
    `Store: ${store}${limitNote}${memoryNote}`,
    formatColumns([['namespace', 'entries', 'size', 'contents'], ...rows]),
    ...corruptDatabases.map((path) => `A corrupt database was moved to ${path}; cache clear --sources deletes it.`),
  ].join('\n');
}

export const cacheCommand: Command<typeof flags> = {
  operands: '[show|clear]',
  flags,
  examples: ['', 'clear', 'clear --sources'],
  async run(operands, { sources, cooldowns, ...outputFlags }) {
    assertMaxOperands(1, operands);
    const shouldClear = parseField(defineEnum('', ['show', 'clear']), operands[0] ?? 'show', 'The action') === 'clear';
    if (!shouldClear && (sources || cooldowns)) {
      throw new UsageError(`Did you mean lookglass cache clear --${sources ? 'sources' : 'cooldowns'}?`);
    }
    const isSelected = { cache: shouldClear, texts: sources, sources, state: cooldowns };
    const cleared = STORE_NAMESPACES.filter((name) => isSelected[name]);
    const config = resolveConfig(loadConfig());
    const store = openStore(config);
    const location = describeStoreLocation(config);
    const format = getOutputFormat(outputFlags);
    try {
      if (shouldClear) await store.clear(...cleared);
      const namespaces = await store.getUsage();
      const report = { store: location, cleared, namespaces, corruptDatabases: listCorruptDatabasePaths(config) };
      await printResult({ status: 'found', ...report }, format, () => formatStoreReport(report, config));
      return EXIT_CODES.found;
    } catch (error) {
      const problem = toProblem(createStoreFailure(error));
      if (format === 'text') await writeStderr(`lookglass: ${location}: ${problem.message} ${problem.next}`);
      else await printResult({ status: 'could_not_look', store: location, ...problem }, format, String);
      return EXIT_CODES.could_not_look;
    } finally {
      await store.close();
    }
  },
};
