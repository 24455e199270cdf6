import type { PageSignals } from './page-signals.ts';
import {
  BROWSER_ADVICE_PATTERN,
  findContentLines,
  isProseSentence,
  MAX_APP_SHELL_CHARS,
  MAX_CHALLENGE_CHARS,
  SCRIPT_NOTICE_PATTERN,
} from './visible-text.ts';

/** The static text that an app shell may have, such as a product name and a slogan. */
const MAX_STATIC_TEXT_CHARS = 60;
/** The text that extraction may find in an app shell outside its menus, such as a copyright line. */
const MAX_EXTRACTED_CHARS = 300;

const isBrowserAdvice = (line: string): boolean =>
  BROWSER_ADVICE_PATTERN.test(line) && /^(please|sorry)\b|\byour?\b/i.test(line);

const hasScriptNotice = (text: string): boolean => text.split('\n').some((line) => SCRIPT_NOTICE_PATTERN.test(line));

/**
 * Whether an HTML page is a JavaScript app shell: it has no content until its scripts run.
 * @param markdown The extracted page, which can include content from `noscript` or embedded data.
 */
export function isAppShell(page: PageSignals, markdown: string): boolean {
  const { title, visibleText, bodyText } = page;
  if (!page.hasScript && !(page.hasEmptyMountPoint && SCRIPT_NOTICE_PATTERN.test(visibleText))) return false;
  if (!markdown.trim()) return true;
  if (page.isLong || page.hasCode || markdown.length > MAX_APP_SHELL_CHARS) return false;
  const textWithoutLinkSyntax = markdown.replace(/\]\([^()\s]*\)|\[/g, '');
  const extractedChars = findContentLines(textWithoutLinkSyntax, title).join('').length - page.menuChars;
  if (extractedChars > MAX_EXTRACTED_CHARS) return false;

  const hasNotice = hasScriptNotice(bodyText);
  const staticLines = findContentLines(bodyText, title).filter((line) => !(hasNotice && isBrowserAdvice(line)));
  const hasLittleText = staticLines.join('').length < MAX_STATIC_TEXT_CHARS;
  if (page.hasEmptyMountPoint) return hasLittleText;
  if (hasNotice) return hasLittleText && !staticLines.some(isProseSentence);
  const hasOnlyBoilerplate = (bodyText === '' || page.hasEmptyContainer) && extractedChars <= page.footerChars;
  return staticLines.length === 0 && (hasOnlyBoilerplate || /javascript/i.test(visibleText));
}

/** Whether `markdown` is an app shell that a hosted reader or the site itself has converted. */
export function isConvertedAppShell(markdown: string, title: string): boolean {
  if (markdown.length > MAX_CHALLENGE_CHARS) return false;
  const body = markdown.replace(/^---\r?\n.*?\n---(\r?\n|$)/s, '').trim();
  if (!body) return markdown.trim() !== '';
  return hasScriptNotice(body) && findContentLines(body, title).every((line) => BROWSER_ADVICE_PATTERN.test(line));
}
