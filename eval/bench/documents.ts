// Generates one document of each format from the same paragraphs.
import { crc32, deflateSync } from 'node:zlib';
import { strToU8, zipSync } from 'fflate';

const OOXML = 'http://schemas.openxmlformats.org';
const ODF = 'urn:oasis:names:tc:opendocument:xmlns';
const PARAGRAPHS_PER_PART = 10;
const IMAGE_ROW_BYTES = 256;

const zipFiles = (files: Record<string, string>): Uint8Array =>
  zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])));

/** The ids are `r1`, `r2` and so on. */
const buildRelationships = (type: string, ...targets: string[]): string =>
  `<Relationships xmlns="${OOXML}/package/2006/relationships">${joinMapped(targets, (target, index) => `<Relationship Id="r${index + 1}" Type="${OOXML}/officeDocument/2006/relationships/${type}" Target="${target}"/>`)}</Relationships>`;

const joinMapped = (paragraphs: string[], format: (text: string, index: number) => string): string =>
  paragraphs.map(format).join('');

/** Splits `paragraphs` into slides or chapters, as a map from file name to content. */
function buildParts(paragraphs: string[], buildPart: (texts: string[]) => string): Record<string, string> {
  const groups = Map.groupBy(paragraphs, (_, index) => Math.floor(index / PARAGRAPHS_PER_PART));
  return Object.fromEntries(groups.entries().map(([index, texts]) => [`part${index}.xml`, buildPart(texts)]));
}

function buildPresentation(paragraphs: string[]): Uint8Array {
  const namespaces = `xmlns:p="${OOXML}/presentationml/2006/main" xmlns:a="${OOXML}/drawingml/2006/main" xmlns:r="${OOXML}/officeDocument/2006/relationships"`;
  const slides = buildParts(
    paragraphs,
    (texts) =>
      `<p:sld ${namespaces}><p:cSld><p:spTree><p:sp><p:txBody>${joinMapped(texts, (text) => `<a:p><a:r><a:t>${text}</a:t></a:r></a:p>`)}</p:txBody></p:sp></p:spTree></p:cSld></p:sld>`,
  );
  const names = Object.keys(slides);
  return zipFiles({
    '[Content_Types].xml': `<Types xmlns="${OOXML}/package/2006/content-types"/>`,
    '_rels/.rels': buildRelationships('officeDocument', 'ppt/presentation.xml'),
    'ppt/_rels/presentation.xml.rels': buildRelationships('slide', ...names.map((name) => `slides/${name}`)),
    'ppt/presentation.xml': `<p:presentation ${namespaces}><p:sldIdLst>${joinMapped(names, (_, index) => `<p:sldId id="${256 + index}" r:id="r${index + 1}"/>`)}</p:sldIdLst></p:presentation>`,
    ...Object.fromEntries(Object.entries(slides).map(([name, xml]) => [`ppt/slides/${name}`, xml])),
  });
}

function buildBook(paragraphs: string[]): Uint8Array {
  const chapters = buildParts(
    paragraphs,
    (texts) => `<html><body>${joinMapped(texts, (text) => `<p>${text}</p>`)}</body></html>`,
  );
  const names = Object.keys(chapters);
  return zipFiles({
    mimetype: 'application/epub+zip',
    'META-INF/container.xml': '<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
    'book.opf': `<package><manifest>${joinMapped(names, (name) => `<item id="${name}" href="${name}"/>`)}</manifest><spine>${joinMapped(names, (name) => `<itemref idref="${name}"/>`)}</spine></package>`,
    ...chapters,
  });
}

function buildPngChunk(type: string, data: Uint8Array): Buffer {
  const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  chunk.writeUInt32BE(data.length);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return chunk;
}

/** An uncompressed 8-bit grayscale image, with the bytes of one paragraph in each row. */
function buildImage(paragraphs: string[]): Uint8Array {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 0]);
  header.writeUInt32BE(IMAGE_ROW_BYTES);
  header.writeUInt32BE(paragraphs.length, 4);
  const rows = paragraphs.flatMap((text) => [Buffer.of(0), Buffer.alloc(IMAGE_ROW_BYTES, text)]);
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    buildPngChunk('IHDR', header),
    buildPngChunk('IDAT', deflateSync(Buffer.concat(rows), { level: 0 })),
    buildPngChunk('IEND', Buffer.alloc(0)),
  ]);
}

/** By file extension. The paragraphs must need no escaping in XML or CSV. */
export const DOCUMENT_BUILDERS: Record<string, (paragraphs: string[]) => string | Uint8Array> = {
  docx: (paragraphs) =>
    zipFiles({
      '[Content_Types].xml': `<Types xmlns="${OOXML}/package/2006/content-types"/>`,
      '_rels/.rels': buildRelationships('officeDocument', 'word/document.xml'),
      'word/document.xml': `<w:document xmlns:w="${OOXML}/wordprocessingml/2006/main"><w:body>${joinMapped(paragraphs, (text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`)}</w:body></w:document>`,
    }),
  xlsx: (paragraphs) =>
    zipFiles({
      '[Content_Types].xml': `<Types xmlns="${OOXML}/package/2006/content-types"/>`,
      '_rels/.rels': buildRelationships('officeDocument', 'xl/workbook.xml'),
      'xl/_rels/workbook.xml.rels': buildRelationships('worksheet', 'sheet.xml'),
      'xl/workbook.xml': `<workbook xmlns="${OOXML}/spreadsheetml/2006/main" xmlns:r="${OOXML}/officeDocument/2006/relationships"><sheets><sheet name="Data" sheetId="1" r:id="r1"/></sheets></workbook>`,
      'xl/sheet.xml': `<worksheet xmlns="${OOXML}/spreadsheetml/2006/main"><sheetData>${joinMapped(paragraphs, (text, index) => `<row r="${index + 1}"><c r="A${index + 1}"><v>${index}</v></c><c r="B${index + 1}" t="inlineStr"><is><t>${text}</t></is></c></row>`)}</sheetData></worksheet>`,
    }),
  pptx: buildPresentation,
  odt: (paragraphs) =>
    zipFiles({
      mimetype: 'application/vnd.oasis.opendocument.text',
      'content.xml': `<office:document-content xmlns:office="${ODF}:office:1.0" xmlns:text="${ODF}:text:1.0"><office:body><office:text>${joinMapped(paragraphs, (text) => `<text:p>${text}</text:p>`)}</office:text></office:body></office:document-content>`,
    }),
  epub: buildBook,
  png: buildImage,
  csv: (paragraphs) => `id,text\n${joinMapped(paragraphs, (text, index) => `${index},"${text}"\n`)}`,
  ipynb: (paragraphs) =>
    JSON.stringify({
      cells: paragraphs.map((text) => ({ cell_type: 'markdown', metadata: {}, source: [text] })),
      metadata: {},
      nbformat: 4,
      nbformat_minor: 5,
    }),
  'openapi.json': (paragraphs) =>
    JSON.stringify({
      openapi: '3.1.0',
      info: { title: 'Items', version: '1' },
      paths: Object.fromEntries(
        paragraphs.map((description, index) => [
          `/items/${index}`,
          { get: { description, responses: { 200: { description: 'OK' } } } },
        ]),
      ),
    }),
  rss: (paragraphs) =>
    `<rss version="2.0"><channel><title>Items</title>${joinMapped(paragraphs, (text, index) => `<item><title>Item ${index}</title><description>${text}</description></item>`)}</channel></rss>`,
  zip: (paragraphs) => zipFiles(Object.fromEntries(paragraphs.map((text, index) => [`notes/${index}.txt`, text]))),
};
