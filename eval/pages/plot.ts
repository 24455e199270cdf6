export interface PlotPoint {
  name: string;
  msPerPage: number;
  f1: number;
}

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [640, 340, 60, 610, 20, 290];

const renderText = (x: number, y: number, anchor: string, content: string, attributes = ''): string =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}"${attributes}>${content}</text>`;
const renderGridLine = (path: string): string => `<path d="${path}" stroke="#ddd"/>`;

/** An SVG of word F1 against time per page, on a logarithmic x axis. The first point is highlighted. */
export function renderPlot(points: PlotPoint[]): string {
  const minF1 = Math.floor(Math.min(...points.map(({ f1 }) => f1)) * 10) / 10;
  const scaleX = (ms: number): number => Number((LEFT + (Math.log10(ms) / 3) * (RIGHT - LEFT)).toFixed(1));
  const scaleY = (f1: number): number => Number((BOTTOM - ((f1 - minF1) / (1 - minF1)) * (BOTTOM - TOP)).toFixed(1));
  const f1Ticks = Array.from({ length: Math.round((1 - minF1) * 10) + 1 }, (_, index) => minF1 + index / 10);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="13" fill="#222">`,
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    ...[1, 10, 100, 1000].map(
      (ms) =>
        renderGridLine(`M${scaleX(ms)} ${TOP}V${BOTTOM}`) + renderText(scaleX(ms), BOTTOM + 18, 'middle', `${ms}`),
    ),
    ...f1Ticks.map(
      (f1) =>
        renderGridLine(`M${LEFT} ${scaleY(f1)}H${RIGHT}`) +
        renderText(LEFT - 8, scaleY(f1), 'end', f1.toFixed(1), ' dy="4"'),
    ),
    renderText((LEFT + RIGHT) / 2, HEIGHT - 10, 'middle', 'Milliseconds per page (lower is better)'),
    renderText(-(TOP + BOTTOM) / 2, 18, 'middle', 'Word F1 (higher is better)', ' transform="rotate(-90)"'),
    ...points.map(({ name, msPerPage, f1 }, index) => {
      const [x, y] = [scaleX(msPerPage), scaleY(f1)];
      return `<circle cx="${x}" cy="${y}" r="6" fill="${index ? '#777' : '#0b6bcb'}"/>${renderText(x, y, 'middle', name, ' dy="-12"')}`;
    }),
    '</svg>\n',
  ].join('\n');
}
