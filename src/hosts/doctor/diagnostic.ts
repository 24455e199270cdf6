import type { Problem } from '../../core/result.ts';

/** The result of one check. `warning` means that calls still work, as when one of five keyless providers is down. */
export interface Diagnostic {
  check: string;
  status: 'ok' | 'off' | 'warning' | 'fault';
  message: string;
  fix?: string;
}

/** This domain is reserved for examples, so a request for it reveals nothing about the user. */
export const PROBE_URL = new URL('https://example.com/');

export const createOkDiagnostic = (check: string, message: string): Diagnostic => ({ check, status: 'ok', message });

export function createFaultDiagnostic(check: string, message: string, fix: string): Diagnostic {
  return { check, status: 'fault', message, fix };
}

export function createWarningDiagnostic(check: string, message: string, fix: string): Diagnostic {
  return { check, status: 'warning', message, fix };
}

/** Converts a failure to a diagnostic. `next` addresses a model, so "Ask the user to…" becomes an imperative. */
export function toFaultDiagnostic(check: string, { reason, message, next }: Problem): Diagnostic {
  if (reason === 'proxy')
    return createFaultDiagnostic(check, message, 'Start the proxy, or correct its scheme, address and credentials.');
  return createFaultDiagnostic(
    check,
    message,
    next.replace(/\bAsk the user to (\w)/, (_, first: string) => first.toUpperCase()),
  );
}
