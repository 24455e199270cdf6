const FONTS = { body: 'Times-Roman', bold: 'Times-Bold', mono: 'Courier' };

/** Draws one run of text with its baseline starting at (x, y), in points from the bottom left of a letter page. */
export const drawText = (x, y, text, { size = 10, font = 'body' } = {}) =>
  `BT /${font} ${size} Tf ${x} ${y} Td (${text.replace(/[()\\]/g, '\\$&')}) Tj ET\n`;

/** Draws lines one below the other. */
export const drawLines = (x, y, texts, style) =>
  texts.map((text, row) => drawText(x, y - 12 * row, text, style)).join('');

/** Fills the page with an image, as a scanner does. */
export const FULL_PAGE_IMAGE = 'q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n';

/**
 * A PDF with one page for each content stream, given as text or as `{ stream, filter, entries }`. Page N is object 2N + 1.
 * `fonts` adds font dictionaries by name; `resources`, `catalog` and `trailer` add entries; `objects` are numbered after the pages.
 */
export function buildPdf(pages, { fonts = {}, resources = '', catalog = '', trailer = '', objects = [] } = {}) {
  const standardFonts = Object.entries(FONTS).map(([name, base]) => [
    name,
    `<</Type/Font/Subtype/Type1/BaseFont/${base}>>`,
  ]);
  const fontEntries = [...standardFonts, ...Object.entries(fonts)].map(([name, font]) => `/${name} ${font}`).join('');
  const kids = pages.map((_, page) => `${3 + 2 * page} 0 R`).join(' ');
  const bodies = [
    `<</Type/Catalog/Pages 2 0 R${catalog}>>`,
    `<</Type/Pages/Count ${pages.length}/Kids[${kids}]/MediaBox[0 0 612 792]/Resources<</Font<<${fontEntries}>>${resources}>>>>`,
    ...pages.flatMap((content, page) => {
      const stream = content.stream?.toString('latin1') ?? content;
      return [
        `<</Type/Page/Parent 2 0 R/Contents ${4 + 2 * page} 0 R${content.entries ?? ''}>>`,
        `<</Length ${stream.length}${content.filter ? `/Filter ${content.filter}` : ''}>>\nstream\n${stream}\nendstream`,
      ];
    }),
    ...objects,
  ];
  let file = '%PDF-1.4\n';
  let xref = `xref\n0 ${bodies.length + 1}\n0000000000 65535 f \n`;
  for (const [index, body] of bodies.entries()) {
    xref += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${index + 1} 0 obj\n${body}\nendobj\n`;
  }
  const end = `trailer\n<</Size ${bodies.length + 1}/Root 1 0 R${trailer}>>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + xref + end, 'latin1');
}
