import { type Fields, type FieldValues, isRecord, parseFields } from '../config/fields.ts';
import { type Options, resolveConfig } from '../config/settings.ts';
import type { CallOptions } from '../core/call-context.ts';
import { type Status, UsageError } from '../core/result.ts';
import type { FetchResult } from '../fetch/types.ts';
import type { SearchResult } from '../search/types.ts';
import type { UserSource, VerifyResult } from '../verify/types.ts';
import { closeRuntime, createRuntime } from './create-runtime.ts';
import { fetchTool } from './fetch/definition.ts';
import { runTool } from './run-tool.ts';
import { searchTool } from './search/definition.ts';
import type { Tool } from './tool.ts';
import { verifyTool } from './verify/definition.ts';

/** A tool's fields, without the one that is passed by position. */
type MethodOptions<T extends { fields: Fields }, PositionalKey extends string> = Partial<
  Omit<FieldValues<T['fields']>, PositionalKey>
> &
  CallOptions;
export type SearchOptions = MethodOptions<typeof searchTool, 'query'>;
export type FetchOptions = MethodOptions<typeof fetchTool, 'url'>;
export type VerifyOptions = MethodOptions<typeof verifyTool, 'answer'>;

/** Expected failures are returned as results. Only invalid options reject, with a `UsageError`. */
export interface Web {
  search(query: string, options?: SearchOptions): Promise<SearchResult>;
  fetch(url: string | URL, options?: FetchOptions): Promise<FetchResult>;
  verify(answer: string, options?: VerifyOptions): Promise<VerifyResult>;
  /** Stores your own text as a citable source, and returns its id. Also rejects if the store write fails. */
  addSource(source: UserSource): Promise<string>;
  /** Releases connections, worker threads, the browser, in-memory data and the store. */
  close(): Promise<void>;
}

/**
 * Reads no settings file or `LOOKGLASS_*` variable and stores everything in memory, unless `options` comes from
 * `loadConfig()`. It does use the optional components that `lookglass install` put in the user's data directory.
 */
export function createWeb(options: Options = {}): Web {
  const config = resolveConfig(options);
  const runtime = createRuntime(config, { projectDirectory: config.projectDirectory });
  const createMethod =
    <F extends Fields, R extends { status: Status }>(tool: Tool<F, R>) =>
    async (operand: string | URL, methodOptions: CallOptions = {}): Promise<R> => {
      if (!isRecord(methodOptions as unknown)) throw new UsageError('The options must be an object.');
      const { signal, onProgress, ...toolOptions } = methodOptions;
      if (signal && !signal.addEventListener) throw new UsageError('signal must be an AbortSignal.');
      if (onProgress && typeof onProgress !== 'function') throw new UsageError('onProgress must be a function.');
      const [positionalKey = ''] = Object.keys(tool.fields);
      const input = { ...toolOptions, [positionalKey]: operand instanceof URL ? operand.href : operand };
      return runTool(tool, parseFields(tool.fields, input), runtime, { signal, onProgress });
    };
  return {
    search: createMethod(searchTool),
    fetch: createMethod(fetchTool),
    verify: createMethod(verifyTool),
    addSource: async (source) => (await import('../verify/add-source.ts')).addSource(runtime, source),
    close: () => closeRuntime(runtime),
  };
}
