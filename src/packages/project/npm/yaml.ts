import { FAILSAFE_SCHEMA, loadAll } from 'js-yaml';
import { asRecord } from '../project-files.ts';

/** Returns the last document, because pnpm writes its own dependencies first. Scalars stay strings, so `1.10` survives. */
export const parseYaml = (text: string): Record<string, unknown> =>
  asRecord(loadAll(text, { schema: FAILSAFE_SCHEMA }).at(-1));
