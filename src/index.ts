export { type LoadOptions, loadConfig } from './config/load.ts';
export type { Options } from './config/settings.ts';
export { type Attempt, type Problem, type Reason, type Status, UsageError } from './core/result.ts';
export { extract } from './extract/extract.ts';
export type { Extracted, ExtractOptions } from './extract/types.ts';
export type { FetchResult } from './fetch/types.ts';
export { type FocusOptions, focus, NO_MATCH } from './passages/select-passages.ts';
export type { Hit, SearchResult } from './search/types.ts';
export { createWeb, type FetchOptions, type SearchOptions, type VerifyOptions, type Web } from './tools/create-web.ts';
export { checkClaim } from './verify/checks/check-claim.ts';
export type {
  CheckedClaim,
  CitedSource,
  ClaimCheck,
  ClaimProblem,
  UserSource,
  Verdict,
  VerifyResult,
} from './verify/types.ts';
