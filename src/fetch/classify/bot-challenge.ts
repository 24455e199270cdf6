import type { IncomingHttpHeaders } from 'node:http';
import type { PageSignals } from './page-signals.ts';
import {
  BROWSER_ADVICE_PATTERN,
  CHALLENGE_PHRASE_PATTERN,
  CHALLENGE_TOPIC_PATTERN,
  findContentLines,
  GENERAL_STATEMENT_PATTERN,
  isFullSentence,
  isProseSentence,
  MAX_CHALLENGE_CHARS,
  splitIntoStatements,
} from './visible-text.ts';

/** Markup that occurs only in a vendor's challenge page. */
const CHALLENGE_MARKUP_PATTERNS = [
  /_cf_chl_(opt|f_tk)|challenge-error-text|cf-browser-verification|\/orchestrate\/(chl_page|managed|jsch)/,
  /var dd ?= ?\{|(geo|ct)\.captcha-delivery\.com\/(c\.js|i\.js|captcha|interstitial)/,
  /px-captcha|captcha\.px-c(dn|loud)\.net/,
  /anubis_challenge|\.within\.website\/x\/cmd\/anubis\//,
  /sec-if-cpt-container|\/_sec\/cp_challenge\//,
  /gokuProps|AwsWafIntegration\.(checkForceRefresh|saveReferrer)/,
  /_Incapsula_Resource\?(CWUDNSAI|SWUDNSAI)/,
  /sucuri_cloudproxy_js|\/\.well-known\/(sgcaptcha|ddos-guard\/js-challenge)|\/_fs-ch-\w+\/script\.js/,
  /anomaly-modal__|\/errors\/validateCaptcha|page:"\/captcha"/,
];

/** Vendors add these scripts to normal pages too, so they count only on a page without content. */
const SENSOR_SCRIPT_PATTERN =
  /awswaf\.com|_pxAppId|captcha-delivery\.com|KPSDK|challenges\.cloudflare\.com| (g-re|h-)captcha /;
/** Cloudflare and Akamai use this layout both for a block and for an outage of the origin server. */
const VENDOR_ERROR_PATTERN = /cf-error-details|errors\.edgesuite\.net/;
const VENDOR_TITLE_PATTERN =
  /^(just a moment(\.\.\.|…)|attention required! \| cloudflare|pardon our interruption\W*|access to this page has been denied\.?|vercel security checkpoint|making sure you.re not a bot!|oh noes!)$/i;

/** Must match an entire title or title segment: an article about such errors has additional words. */
const CHALLENGE_TITLE_PATTERN = new RegExp(
  `^(${[
    'just a moment|one moment,? please|attention required|pardon our interruption|client challenge|ddos-guard',
    'access (to this page has been )?denied|request (rejected|blocked|unsuccessful)|you have been blocked',
    '(vercel )?security check(point)?|(human|bot|robot|browser) (verification|check)|robot or human',
    'verification required|captcha( challenge)?',
    '(verifying|checking) (your|the) (request|browser|connection)( before .*)?|please wait for verification',
    "are you (a )?(robot|human)|(please )?verify(ing)? (that )?you(['’]re| are) (a )?human|making sure you.re not a bot",
  ].join('|')})[\\s.!?…]*$`,
  'i',
);

/** How a challenge starts a sentence to the visitor. An article about challenges has these phrases mid-sentence. */
const DIRECT_ADDRESS_PATTERN = new RegExp(
  `, please |^\\W*(${[
    'please|sorry|unfortunately|it (looks|seems)|you (must|need|have to)|this (site|website|page) (needs|requires|wants)',
    'to (continue|proceed|access)|before (you|we|continuing|proceeding)|as you were|let.?s|help us',
    'click|check|tick|press|slide|our systems?|we(.ve| have)? (just )?(need|want|must|noticed|detected|apologi[sz]e)',
  ].join('|')})\\b`,
  'i',
);
/** A challenge refers to itself and to the visitor. */
const SELF_REFERENCE_PATTERN = /^this\b|\b(your?|we|our|us)\b/i;
const FORM_LABEL_PATTERN = /\b(e-?mail|password|message|subscribe|sign (up|in)|log in|comment)\b/i;

/** A challenge phrase without a challenge title is sufficient only below this text length. */
const MAX_PHRASE_ONLY_CHARS = 500;
/** A challenge title without other evidence is sufficient only below this text length. */
const MAX_TITLE_ONLY_CHARS = 250;

/** The markdown from a hosted reader has only a title and text. */
type ChallengeInput = Pick<PageSignals, 'title' | 'visibleText'> & Partial<PageSignals>;

export function hasChallengeHeader(headers: IncomingHttpHeaders): boolean {
  const mitigation = headers['cf-mitigated'] ?? headers['x-vercel-mitigated'] ?? headers['x-amzn-waf-action'];
  return 'x-dd-b' in headers || /challenge|captcha|deny|block/i.test(`${mitigation}`);
}

const isAddressedToVisitor = (line: string): boolean =>
  DIRECT_ADDRESS_PATTERN.test(line) || line.search(CHALLENGE_PHRASE_PATTERN) === 0;

/** Whether the status explains an error page without a block: missing credentials, or a server error. */
const isExplanatoryStatus = (status: number): boolean => status === 401 || status >= 500;

/** Whether the title and wording are those of a challenge, as opposed to a page that discusses challenges. */
function hasChallengeWording({ title, visibleText, bodyText = visibleText }: ChallengeInput, status: number): boolean {
  const unquotedText = visibleText.replace(/["“][^"“”\n]*["”]/g, '');
  const challengeLines = splitIntoStatements(unquotedText).filter(
    (line) => CHALLENGE_PHRASE_PATTERN.test(line) || (!isExplanatoryStatus(status) && VENDOR_ERROR_PATTERN.test(line)),
  );
  const hasChallengeTitle =
    title.length < 200 && title.split(/ [|–—·:-] /).some((segment) => CHALLENGE_TITLE_PATTERN.test(segment));
  const contentLines = findContentLines(bodyText, title);
  // With an error status, a false positive discards no content, so prose is not counted as counter-evidence.
  const proseLines = status < 400 ? contentLines.filter(isProseSentence) : [];
  const impersonalLines = proseLines.filter(
    (line) => GENERAL_STATEMENT_PATTERN.test(line) || !SELF_REFERENCE_PATTERN.test(line),
  );
  if (challengeLines.length === 0) {
    const counterEvidence = CHALLENGE_TITLE_PATTERN.test(title) ? impersonalLines : proseLines;
    const isShort = visibleText.length < MAX_TITLE_ONLY_CHARS;
    return hasChallengeTitle && isShort && !isExplanatoryStatus(status) && counterEvidence.length === 0;
  }
  // In a form, the same phrases only label its captcha.
  if (!hasChallengeTitle && (visibleText.length >= MAX_PHRASE_ONLY_CHARS || FORM_LABEL_PATTERN.test(visibleText))) {
    return false;
  }
  if (challengeLines.some(isAddressedToVisitor)) return impersonalLines.join('').length < visibleText.length / 2;
  // Among unrelated sentences, a phrase that does not address the visitor is only the page's topic.
  const isUnrelatedSentence = (line: string): boolean =>
    isFullSentence(line) && !challengeLines.includes(line) && !BROWSER_ADVICE_PATTERN.test(line);
  return proseLines.length === 0 && (hasChallengeTitle || status >= 400 || !contentLines.some(isUnrelatedSentence));
}

/** Whether a page is a bot challenge or a block page, given its HTTP `status`. */
export function isBotChallenge(page: ChallengeInput, status: number): boolean {
  const { title, visibleText, markup = '', bodyText = visibleText } = page;
  if (page.isLong || visibleText.length > MAX_CHALLENGE_CHARS) return false;
  if (CHALLENGE_MARKUP_PATTERNS.some((pattern) => pattern.test(markup))) return true;
  const isShort = visibleText.length < MAX_TITLE_ONLY_CHARS;
  if (VENDOR_TITLE_PATTERN.test(title) && (isShort || CHALLENGE_TOPIC_PATTERN.test(visibleText))) return true;
  // The weaker evidence below does not override these statuses.
  if (status === 404 || status === 410) return false;
  if (!isExplanatoryStatus(status) && VENDOR_ERROR_PATTERN.test(markup)) return true;
  if (page.hasCode && status === 200) return false;
  const hasOnlySensorScript =
    SENSOR_SCRIPT_PATTERN.test(markup) && !page.hasEmptyMountPoint && findContentLines(bodyText, title).length === 0;
  return (hasOnlySensorScript && !isExplanatoryStatus(status)) || hasChallengeWording(page, status);
}
