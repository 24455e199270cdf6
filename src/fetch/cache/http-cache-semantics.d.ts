declare module 'http-cache-semantics' {
  export default class CachePolicy {
    constructor(
      request: { headers: object },
      response: { status: number; headers: object },
      options: { shared: boolean },
    );
    storable(): boolean;
    /** The freshness lifetime, in seconds. */
    maxAge(): number;
    /** In seconds. */
    age(): number;
  }
}
