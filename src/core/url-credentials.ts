// Recognizes tokens, keys and signatures in URLs. A false positive only disables caching and shortens a link, and a
// false negative leaks a secret, so an ambiguous name is decided by the shape of its value.

/** Matched against the parameter name in lower case, without separators. */
const CREDENTIAL_NAME =
  /(?:(?:access|auth|oauth|id|refresh|private|api|security|session|bearer|sas)token|(?:api|access|secret|auth|app|private|license|subscription|account|sess|session|resource|rl)key|accesskeyid|googleaccessid|keypairid|secret|password|passwd|passphrase|passcode|signature|credentials?|sess(?:ion)?id|authorization|hmac|jwt)$|^(?:pwd|hdnts|hdnea)$/;
/** These names also label short identifiers, such as `token=ETH` and `sig=node`. */
const TOKEN_NAME = /token$|^sig$/;
const MIN_TOKEN_CHARS = 6;
const PAGINATION_NAME = /page|paging|pagination|next|prev|continu|cursor|skip|sync|delta|resum/;
/** These names are credentials only with a random value: `key=title` and `code=404` are not. */
const AMBIGUOUS_NAME = /key$|auth$|^(?:code|sid|session|ticket|sign|pass|bearer|tk|otp|sas)$/;
/** Secrets that their issuers made recognizable, in any part of a URL: JWTs, API keys, and bot and webhook paths. */
const KNOWN_SECRET =
  /(?<![\w-])(?:eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*|gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abprs]-\d[\w-]{20,}|AIza[\w-]{35}|[sr]k_live_[A-Za-z\d]{16,})|(?<=\/bot)\d{6,}:[\w-]{30,}|(?<=\/api\/webhooks\/\d{10,20}\/)[\w-]{30,}|(?<=\/services\/T\w{6,12}\/B\w{6,12}\/)\w{20,}/g;
/** A parameter of the query or the fragment, or a path parameter such as `;jsessionid=`, with its leading separator. */
const PARAMETER = /([?&;#])([^?&;#=/]*)(?:=((?<=;[^?&;#=/]+=)[^?&;#]*|[^&;#]*))?/g;
const WORD = /[^\s"'`<>()[\]]+/g;
/** Also matches a URL without a scheme or a host, as logs print it. */
const URL_PATTERN = /^[^?]+\?|\//;
/** A URL inside a parameter, such as `redirect_uri`, is checked to this depth. */
const MAX_NESTING_DEPTH = 2;

const decodeComponent = (text: string): string =>
  new URLSearchParams(`v=${text.replaceAll('+', '%2B')}`).get('v') ?? '';

function isRandomValue(value: string): boolean {
  if (/[^\w+/=.~:-]/.test(value)) return false;
  const transitionCount = value.match(/\d(?=[a-z])|[a-z](?=\d)/gi)?.length ?? 0;
  const longestRun = Math.max(0, ...(value.match(/[a-z\d]+/gi) ?? []).map(({ length }) => length));
  const capitalCount = value.match(/[A-Z]/g)?.length ?? 0;
  const hasRandomCase = /[a-z]/.test(value) && capitalCount > value.length / 3;
  if (value.length >= 12 && transitionCount >= 3) return true;
  return (
    (longestRun >= 12 && transitionCount >= 1) || (longestRun >= 16 && hasRandomCase) || /^[a-f\d]{24,}$/i.test(value)
  );
}

function isCredentialParameter(rawName: string, rawValue: string, depth: number): boolean {
  const name = decodeComponent(rawName)
    .toLowerCase()
    .replace(/[^a-z]/g, '');
  const value = decodeComponent(rawValue);
  if (value === 'true' || value === 'false') return false;
  if (CREDENTIAL_NAME.test(name)) return true;
  if (PAGINATION_NAME.test(name) && /token$|key$|cursor$/.test(name)) return false;
  if (TOKEN_NAME.test(name) ? value.length >= MIN_TOKEN_CHARS : AMBIGUOUS_NAME.test(name) && isRandomValue(value))
    return true;
  if (value.search(KNOWN_SECRET) >= 0) return true;
  return depth < MAX_NESTING_DEPTH && /[/?]/.test(value) && splitCredentials(value, depth + 1).secrets.length > 0;
}

/** Works on text and not on a `URL`, so that the other parameters keep their encoding and an invalid URL is covered. */
function splitCredentials(href: string, depth = 0): { href: string; secrets: string[] } {
  const secrets: string[] = [];
  const withoutUserInfo = href.replace(/^([a-z]+:\/\/)([^/?#]*)@/i, (_, scheme: string, userInfo: string) => {
    secrets.push(userInfo);
    return scheme;
  });
  // If the first parameter is removed, the one that directly follows it takes its `?` or `#`.
  let vacancy = { separator: '', offset: -1 };
  const withoutParameters = withoutUserInfo.replace(
    PARAMETER,
    (match: string, ownSeparator: string, name: string, value: string | undefined, offset: number) => {
      const separator = vacancy.offset === offset && ownSeparator !== '#' ? vacancy.separator : ownSeparator;
      if (!value || !isCredentialParameter(name, value, depth)) return separator + match.slice(1);
      secrets.push(value);
      if (separator !== ';') vacancy = { separator, offset: offset + match.length };
      return '';
    },
  );
  const strippedHref = withoutParameters.replace(KNOWN_SECRET, (secret) => {
    secrets.push(secret);
    return 'REDACTED';
  });
  return { href: strippedHref, secrets };
}

/** Returns the values of the credentials in `href`, as they are encoded there. */
export const findUrlCredentials = (href: string): string[] => splitCredentials(href).secrets;

export const hasUrlCredentials = (href: string): boolean => findUrlCredentials(href).length > 0;

/** Returns the form of `href` that may be stored, printed or linked to. */
export const stripUrlCredentials = (href: string): string => splitCredentials(href).href;

/** Applies `stripUrlCredentials` to every URL in `text`. */
export const stripCredentialsFromText = (text: string): string =>
  text.replace(WORD, (word) => (URL_PATTERN.test(word) ? stripUrlCredentials(word) : word));

/** Replaces each of `secrets` in `text`, whether percent-encoded or not. A short value may be ordinary text, and stays. */
export function redactSecrets(text: string, secrets: string[]): string {
  const forms = new Set(secrets.flatMap((secret) => [secret, decodeComponent(secret)]));
  return forms
    .values()
    .reduce((result, form) => (form.length < 8 ? result : result.replaceAll(form, 'REDACTED')), text);
}
