// Generators of minimal Office and EPUB files.
import { detectDocument, runConverter } from '../../src/extract/format-registry.ts';
import { buildZip } from './archives.ts';

const OOXML = 'http://schemas.openxmlformats.org';
const RELATIONSHIPS = `${OOXML}/officeDocument/2006/relationships`;
const WORD_NAMESPACES = `xmlns:w="${OOXML}/wordprocessingml/2006/main" xmlns:r="${RELATIONSHIPS}"`;
const SLIDE_NAMESPACES = `xmlns:p="${OOXML}/presentationml/2006/main" xmlns:a="${OOXML}/drawingml/2006/main" xmlns:r="${RELATIONSHIPS}"`;
const SHEET_NAMESPACES = `xmlns="${OOXML}/spreadsheetml/2006/main" xmlns:r="${RELATIONSHIPS}"`;
const ODF_NAMESPACES = [
  ...['office', 'text', 'style', 'table', 'presentation'].map((name) => [name, name]),
  ['draw', 'drawing'],
  ['fo', 'xsl-fo-compatible'],
]
  .map(([prefix, name]) => `xmlns:${prefix}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`)
  .join(' ');

/** A 1x1 PNG. */
export const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

export async function convertFile(body, { contentType, ...options } = {}) {
  const detected = detectDocument({ body: Buffer.from(body), contentType, fileName: options.fileName });
  return detected.ok ? runConverter(detected.value, options) : detected;
}

/** The relationship at each index has the id `r` + index. */
const buildRelationships = (targets) =>
  `<Relationships xmlns="${OOXML}/package/2006/relationships">${targets
    .map(
      ([type, target], index) =>
        `<Relationship Id="r${index}" Type="${RELATIONSHIPS}/${type}" Target="${target}"${type === 'hyperlink' ? ' TargetMode="External"' : ''}/>`,
    )
    .join('')}</Relationships>`;

const buildPackage = (mainPath, files) =>
  buildZip({
    '[Content_Types].xml': `<Types xmlns="${OOXML}/package/2006/content-types"/>`,
    '_rels/.rels': buildRelationships([['officeDocument', mainPath]]),
    ...files,
  });

export const buildRun = (text, properties = '') =>
  `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
export const buildParagraph = (runs, properties = '') => `<w:p><w:pPr>${properties}</w:pPr>${runs}</w:p>`;

/** The relationship `r0` links to https://example.com/guide. */
export const buildDocx = (body, { styles = '', footnotes = '', numbering = '' } = {}) =>
  buildPackage('word/document.xml', {
    'word/document.xml': `<?xml version="1.0"?>\r\n<w:document ${WORD_NAMESPACES}><w:body>${body}</w:body></w:document>`,
    'word/styles.xml': `<w:styles ${WORD_NAMESPACES}>${styles}</w:styles>`,
    'word/footnotes.xml': `<w:footnotes ${WORD_NAMESPACES}>${footnotes}</w:footnotes>`,
    'word/numbering.xml': `<w:numbering ${WORD_NAMESPACES}>${numbering}</w:numbering>`,
    'word/_rels/document.xml.rels': buildRelationships([
      ['hyperlink', 'https://example.com/guide'],
      ['styles', 'styles.xml'],
      ['footnotes', 'footnotes.xml'],
      ['numbering', 'numbering.xml'],
    ]),
  });

export const buildShape = (paragraphs, { isTitle = false, attributes = '' } = {}) =>
  `<p:sp><p:nvSpPr><p:cNvPr id="2" name="s" ${attributes}/><p:nvPr>${isTitle ? '<p:ph type="title"/>' : ''}</p:nvPr></p:nvSpPr><p:txBody>${paragraphs
    .map(([text, properties = '<a:rPr/>']) => `<a:p><a:r>${properties}<a:t>${text}</a:t></a:r></a:p>`)
    .join('')}</p:txBody></p:sp>`;

export const buildPptx = (slides) =>
  buildPackage('ppt/presentation.xml', {
    'ppt/presentation.xml': `<p:presentation ${SLIDE_NAMESPACES}><p:sldIdLst>${slides.map((_, index) => `<p:sldId id="${256 + index}" r:id="r${index}"/>`).join('')}</p:sldIdLst><p:sldSz cx="9144000" cy="6858000"/></p:presentation>`,
    'ppt/_rels/presentation.xml.rels': buildRelationships(slides.map((_, index) => ['slide', `slides/s${index}.xml`])),
    ...Object.fromEntries(
      slides.map(([shapes, attributes = ''], index) => [
        `ppt/slides/s${index}.xml`,
        `<p:sld ${SLIDE_NAMESPACES} ${attributes}><p:cSld><p:spTree>${shapes}</p:spTree></p:cSld></p:sld>`,
      ]),
    ),
  });

/** A cell is a number, a string, or `[value, styleIndex]`. */
function buildCell(cell, reference) {
  const [value, style = 0] = [cell].flat();
  return typeof value === 'number'
    ? `<c r="${reference}" s="${style}"><v>${value}</v></c>`
    : `<c r="${reference}" s="${style}" t="inlineStr"><is><t>${value}</t></is></c>`;
}

const buildRow = (cells, rowIndex) =>
  `<row>${cells.map((cell, index) => buildCell(cell, `${'ABCDEF'[index]}${rowIndex + 1}`)).join('')}</row>`;

/** Style 1 is a percentage, style 2 has a white font, and style 3 has a white font on a blue fill. */
export const buildXlsx = (sheets) =>
  buildPackage('xl/workbook.xml', {
    'xl/workbook.xml': `<workbook ${SHEET_NAMESPACES}><sheets>${sheets.map(({ name, state = 'visible' }, index) => `<sheet name="${name}" state="${state}" r:id="r${index}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': buildRelationships(
      sheets.map((_, index) => ['worksheet', `worksheets/s${index}.xml`]),
    ),
    'xl/worksheets/_rels/s0.xml.rels': buildRelationships([['hyperlink', 'https://example.com/guide']]),
    'xl/styles.xml': `<styleSheet ${SHEET_NAMESPACES}><fonts><font/><font><color rgb="FFFFFFFF"/></font></fonts><fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="solid"><fgColor rgb="FF000080"/></patternFill></fill></fills><cellXfs><xf/><xf numFmtId="10"/><xf fontId="1"/><xf fontId="1" fillId="1"/></cellXfs></styleSheet>`,
    ...Object.fromEntries(
      sheets.map(({ rows, linkedCell }, index) => [
        `xl/worksheets/s${index}.xml`,
        `<worksheet ${SHEET_NAMESPACES}><sheetData>${rows.map(buildRow).join('')}</sheetData>${linkedCell ? `<hyperlinks><hyperlink ref="${linkedCell}" r:id="r0"/></hyperlinks>` : ''}</worksheet>`,
      ]),
    ),
  });

/** @param kind `text`, `spreadsheet` or `presentation`. */
export const buildOpenDocument = (kind, body, styles = '', files = {}) =>
  buildZip({
    mimetype: `application/vnd.oasis.opendocument.${kind}`,
    'content.xml': `<office:document-content ${ODF_NAMESPACES}><office:automatic-styles>${styles}</office:automatic-styles><office:body><office:${kind}>${body}</office:${kind}></office:body></office:document-content>`,
    ...files,
  });

export const buildEpub = (chapters, files = {}) =>
  buildZip({
    mimetype: 'application/epub+zip',
    'META-INF/container.xml': '<container><rootfiles><rootfile full-path="book/package.opf"/></rootfiles></container>',
    'book/package.opf': `<package><metadata><dc:title>Manual</dc:title></metadata><manifest>${chapters.map((_, index) => `<item id="c${index}" href="c%20${index}.xhtml"/>`).join('')}</manifest><spine>${chapters.map((_, index) => `<itemref idref="c${index}"/>`).join('')}</spine></package>`,
    ...Object.fromEntries(
      chapters.map((body, index) => [
        `book/c ${index}.xhtml`,
        `<?xml version="1.0"?><html><head><title/><link rel="stylesheet" href="main.css"/></head><body>${body}</body></html>`,
      ]),
    ),
    ...files,
  });
