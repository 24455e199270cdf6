// Swagger UI, Redoc and similar pages are empty until a script renders their OpenAPI document, which is read instead.
import { decodeHTMLAttribute } from 'entities';
import type { Result } from '../core/result.ts';
import { decodeText } from '../extract/charset.ts';
import type { RawPage } from './readers/reader.ts';

const MAX_SCRIPT_REQUESTS = 2;
/** The scripts in which the Swagger UI distribution and its server integrations configure it. */
const INITIALIZER_SCRIPT = /<script\b[^<>]*\bsrc=["']?([^\s"'<>]*(?:swagger[\w-]*init\w*|\bindex)\.js[^\s"'<>]*)/gi;
const URL_ATTRIBUTE =
  /<(?:redoc|rapi-doc|elements-api|script)\b[^<>]*\b(?:spec-url|apiDescriptionUrl|data-url)=["']?([^\s"'<>]+)/i;
const URL_IN_SCRIPT = [
  /Redoc\.init\(\s*["'`]([^"'`\s]+)["'`]/,
  /(?<![\w.])["']?(?:url|specUrl|swaggerUrl)["']?\s*:\s*["'`]((?:(?!\$\{)[^"'`\s])+)["'`]\s*[,}\n]/,
  /["'`]([^"'`\s$]*(?:openapi|swagger|api-docs)[^"'`\s$]*\.(?:json|ya?ml))["'`]/i,
];
const CONFIG_URL = /\bconfigUrl["']?\s*:\s*["'`]([^"'`\s]+)/;
const INLINE_SPECIFICATION = /\b(?:swaggerDoc|spec)["']?\s*[:=]\s*(?=\{\s*")/;

/** The specification's URL, or the specification itself if the page embeds it. */
type Specification = URL | RawPage;

const decodeBody = ({ body, headers }: RawPage): string =>
  typeof body === 'string' ? body : decodeText(body, headers['content-type']);

/** Returns the JSON object with which `text` starts. */
function sliceJsonObject(text: string): string | undefined {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"?|[{}]/gs)) {
    if (token === '{') depth++;
    else if (token === '}' && --depth === 0) return text.slice(0, index + 1);
  }
  return undefined;
}

function findInScript(script: string, page: RawPage): Specification | undefined {
  const inlineMatch = INLINE_SPECIFICATION.exec(script);
  const json = inlineMatch && sliceJsonObject(script.slice(inlineMatch.index + inlineMatch[0].length));
  if (json && /"(?:openapi|swagger)"\s*:/.test(json))
    return { ...page, body: json, headers: { ...page.headers, 'content-type': 'application/json' } };
  const unescapedScript = script.replaceAll('\\/', '/');
  const href = URL_IN_SCRIPT.map((pattern) => pattern.exec(unescapedScript)?.[1]).find(Boolean);
  const url = href && URL.parse(href, page.url);
  return url || undefined;
}

/**
 * Finds the OpenAPI document that an API reference page renders.
 * @param readResource Reads a script or a configuration file. It is called only with URLs of the page's origin.
 */
export async function findSpecification(
  page: RawPage,
  readResource: (url: URL) => Promise<Result<RawPage>>,
): Promise<Specification | undefined> {
  const [html, pageUrl] = [decodeBody(page), page.url];
  const attributeUrl = URL_ATTRIBUTE.exec(html)?.[1];
  const url = attributeUrl && URL.parse(decodeHTMLAttribute(attributeUrl), pageUrl);
  if (url) return url;
  const readText = async (href: string | undefined): Promise<string> => {
    const resourceUrl = href && URL.parse(decodeHTMLAttribute(href), pageUrl);
    const resource = resourceUrl && resourceUrl.origin === pageUrl.origin ? await readResource(resourceUrl) : undefined;
    return resource?.ok && resource.value.status === 200 ? decodeBody(resource.value) : '';
  };
  // springdoc leaves the distribution's example `url` in place, and overrides it through `configUrl`.
  const findConfigured = async (script: string): Promise<Specification | undefined> =>
    findInScript(await readText(CONFIG_URL.exec(script)?.[1]), page) ?? findInScript(script, page);
  const inlineScripts = html
    .split(/<script\b/i)
    .slice(1)
    .map((text) => text.slice(text.indexOf('>') + 1).split(/<\/script/i)[0] ?? '');
  let specification = await findConfigured(
    inlineScripts.filter((script) => /swagger|redoc|scalar/i.test(script)).join('\n'),
  );
  for (const [, href] of [...html.matchAll(INITIALIZER_SCRIPT)].slice(0, MAX_SCRIPT_REQUESTS))
    specification ??= await findConfigured(await readText(href));
  return specification;
}
