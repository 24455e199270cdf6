import { expect, test } from 'vitest';
import { convertOpenApi } from '../../../src/extract/data/openapi/convert-openapi.ts';
import { selectPassages } from '../../../src/passages/select-passages.ts';

const selectMarkdown = (markdown, query) =>
  selectPassages(markdown, query, { chars: 10_000 }, { stopsEarly: true }).markdown;

test('a query returns a short document whole', () => {
  const markdown =
    '# Export fails\n\nIt stops after a minute.\n\n## Accepted answer\n\nRaise the timeout.\n\n## Reply\n\nThat was removed in 4.0.';
  expect(selectMarkdown(markdown, 'accepted answer')).toBe(markdown);
});

test('a query returns the best operation with its server, body and responses', () => {
  const createOperation = (summary) => ({
    summary,
    parameters: ['tenant', 'region', 'trace'].map((name) => ({ name, in: 'query', description: `The ${name}.` })),
    requestBody: { content: { 'application/octet-stream': { schema: { type: 'string' } } } },
    responses: { 200: { description: 'Stored.' }, 413: { description: 'Too large.' } },
  });
  const summaries = ['Upload an image', ...Array.from({ length: 30 }, (_, index) => `Create record ${index}`)];
  const specification = {
    openapi: '3.1.0',
    info: { title: 'Store' },
    servers: [{ url: 'https://api.test/v3' }],
    paths: Object.fromEntries(summaries.map((summary, index) => [`/r${index}`, { post: createOperation(summary) }])),
    webhooks: { created: { post: createOperation('Notification') } },
  };
  const { markdown } = convertOpenApi(JSON.stringify(specification), {}).value;
  const [operation] = markdown.match(/### POST \/r0:.*?Too large\./s);
  expect(operation).toContain('- Server: https://api.test/v3');
  expect(selectMarkdown(markdown, 'how do I upload an image')).toContain(operation);
  expect(markdown.slice(markdown.indexOf('## Webhooks'))).not.toContain('Server:');
});
