import type { Config } from '../config/settings.ts';
import { VERSION } from '../core/package-info.ts';

/** Wikimedia's policy requires a tool's name and contact, so only Wikipedia gets `contact`, and never a browser's name. */
export function buildUserAgent({ hostname }: URL, { userAgent, contact }: Config): string {
  const defaultProduct = `lookglass/${VERSION}`;
  if (!/(^|\.)wikipedia\.org$/.test(hostname)) return userAgent ?? defaultProduct;
  const product = userAgent && !userAgent.startsWith('Mozilla') ? userAgent : defaultProduct;
  return contact ? `${product} (${contact})` : product;
}
