import type { Result } from '../../core/result.ts';
import type { ConvertedPage } from '../convert-page.ts';
import type { RawPage } from '../readers/reader.ts';

/** A page with more text has content of its own, such as a guide to one of these renderers. */
const MAX_SHELL_CHARS = 300;
const RENDERER_PATTERN = /swagger-ui|SwaggerUI|<redoc\b|Redoc\.init|<rapi-doc\b|<elements-api\b|@scalar\/api-reference/;

/** Whether a page has no content until Swagger UI, Redoc or a similar script renders an OpenAPI document in it. */
export function isApiReferenceShell(page: RawPage, converted: Result<ConvertedPage>): boolean {
  const isEmpty = converted.ok
    ? converted.value.kind === 'content' &&
      converted.value.format === 'html' &&
      converted.value.mainContent.markdown.length <= MAX_SHELL_CHARS
    : converted.reason === 'needs_browser' || converted.reason === 'no_text';
  return isEmpty && RENDERER_PATTERN.test(page.body.toString());
}
