import type { PageContent } from '../readers/reader.ts';
import { hasSubstantialText } from './visible-text.ts';

const LOGIN_URL_PATTERN = /(^|[/.])(log[-_]?[io]n|sign[-_]?in|sso|auth|authorize)\b/i;
const CREDENTIAL_INPUT_PATTERN = /<input\b[^<>]*\btype=["']?(password|email)/i;

const isLoginUrl = ({ host, pathname }: URL): boolean => LOGIN_URL_PATTERN.test(host + pathname);

/** Whether a request for some other page was redirected to a login form. */
export const isLoginRedirect = (requestedUrl: URL, finalUrl: URL, { mainContent, source = '' }: PageContent): boolean =>
  isLoginUrl(finalUrl) &&
  !isLoginUrl(requestedUrl) &&
  !hasSubstantialText(mainContent.markdown) &&
  CREDENTIAL_INPUT_PATTERN.test(source);
