import type { IncomingHttpHeaders } from 'node:http';
import type { CookieJar as Rfc6265Jar } from 'tough-cookie';

/** The cookies of one page load, by RFC 6265. The library is loaded only if a request follows a `Set-Cookie`. */
export class CookieJar {
  readonly #unparsedCookies: { header: string; url: string }[] = [];
  #jar: Rfc6265Jar | undefined;

  storeCookies({ url, headers }: { url: URL; headers: IncomingHttpHeaders }): void {
    for (const header of headers['set-cookie'] ?? []) this.#unparsedCookies.push({ header, url: url.href });
  }

  /** Returns `headers` with the cookies for `url` appended to any that the caller supplied. */
  async addCookieHeader(url: URL, headers: Record<string, string>): Promise<Record<string, string>> {
    if (!this.#jar && this.#unparsedCookies.length === 0) return headers;
    this.#jar ??= new (await import('tough-cookie')).CookieJar(undefined, { looseMode: true });
    for (const cookie of this.#unparsedCookies.splice(0))
      this.#jar.setCookieSync(cookie.header, cookie.url, { ignoreError: true });
    const cookie = [headers.cookie, this.#jar.getCookieStringSync(url.href)].filter(Boolean).join('; ');
    return cookie ? { ...headers, cookie } : headers;
  }
}
