import { hash, timingSafeEqual } from 'node:crypto';
import type { Runtime } from '../../runtime.ts';
import { deriveRuntime } from '../../tools/create-runtime.ts';

/** The holder of one bearer token. */
export interface Tenant {
  runtime: Runtime;
  activeCallCount: number;
}

const hashToken = (token: string): Buffer => hash('sha256', token, 'buffer');

/** Tenants share connections and rate limits. Each has its own cache and sources. */
function createTenant(baseRuntime: Runtime, name: string): Tenant {
  const config = { ...baseRuntime.config, 'gateway.tokens': undefined };
  if (!config['gateway.shareGithubToken']) config['github.token'] = undefined;
  if (!config['gateway.shareHeaders']) config.headers = undefined;
  return { runtime: deriveRuntime(baseRuntime, { config, tenantId: name }), activeCallCount: 0 };
}

export class TenantRegistry {
  private readonly tokenTenants: { digest: Buffer; tenant: Tenant }[];
  /** Serves all requests when no token is configured. Its data is separate from that of the operator's CLI. */
  private readonly anonymousTenant: Tenant | undefined;

  constructor(baseRuntime: Runtime) {
    this.tokenTenants = [...new Set(baseRuntime.config['gateway.tokens'])]
      .map(hashToken)
      .map((digest) => ({ digest, tenant: createTenant(baseRuntime, digest.toString('hex')) }));
    this.anonymousTenant = this.tokenTenants.length === 0 ? createTenant(baseRuntime, 'anyone') : undefined;
  }

  get tenantCount(): number {
    return this.tokenTenants.length || 1;
  }

  /** Compares against every digest in constant time, so timing reveals no token's content, length or index. */
  authenticateTenant(authorization = ''): Tenant | undefined {
    if (this.anonymousTenant) return this.anonymousTenant;
    const offeredDigest = hashToken(authorization.match(/^bearer +(\S+)$/i)?.[1] ?? '');
    return this.tokenTenants.filter(({ digest }) => timingSafeEqual(digest, offeredDigest))[0]?.tenant;
  }
}
