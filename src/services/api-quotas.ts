// Separate from the modules of the services, so that building a provider chain does not load their response schemas.
import type { ApiQuota } from '../net/rate-limiter.ts';

export const GITHUB_QUOTA: ApiQuota = { name: 'GitHub', identitySettings: ['github.token'] };
export const STACK_EXCHANGE_QUOTA: ApiQuota = { name: 'Stack Exchange', identitySettings: ['stackoverflow.key'] };
export const TAVILY_QUOTA: ApiQuota = { name: 'Tavily', identitySettings: ['tavily.url', 'tavily.key'] };
/** Covers the APIs of all languages, but not requests for article pages. */
export const WIKIPEDIA_QUOTA: ApiQuota = { name: 'Wikipedia', identitySettings: ['contact'], maxConcurrency: 3 };
