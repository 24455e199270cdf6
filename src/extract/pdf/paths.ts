import type { Box, Matrix } from './geometry.ts';

/** A connected part of a path, in page coordinates. */
export interface Subpath {
  box: Box;
  /** Its horizontal and vertical segments, each as a box of no thickness. */
  segments: Box[];
  /** It has no curve and no slanted segment. */
  isRectilinear: boolean;
}

/** The path commands of an operator list (`DrawOPS` in PDF.js), and the number of coordinates that follow each. */
const [MOVE_TO, LINE_TO, CLOSE_PATH] = [0, 1, 4];
const COORDINATE_COUNTS = [2, 2, 6, 4, 0];
const MAX_SLANT = 0.5;

export function parseSubpaths(commands: ArrayLike<number>, [a, b, c, d, e, f]: Matrix): Subpath[] {
  const subpaths: Subpath[] = [];
  let subpath: Subpath | undefined;
  let [x, y, startX, startY] = [0, 0, 0, 0];
  for (let index = 0; index < commands.length;) {
    const command = commands[index] as number;
    index += 1 + (COORDINATE_COUNTS[command] ?? 0);
    const [localX, localY] = [commands[index - 2] ?? 0, commands[index - 1] ?? 0];
    const nextX = command === CLOSE_PATH ? startX : a * localX + c * localY + e;
    const nextY = command === CLOSE_PATH ? startY : b * localX + d * localY + f;
    if (command === MOVE_TO) [subpath, startX, startY] = [undefined, nextX, nextY];
    else {
      if (!subpath) {
        subpath = { box: { x, right: x, top: y, bottom: y }, segments: [], isRectilinear: true };
        subpaths.push(subpath);
      }
      const { box } = subpath;
      box.x = Math.min(box.x, nextX);
      box.right = Math.max(box.right, nextX);
      box.top = Math.min(box.top, nextY);
      box.bottom = Math.max(box.bottom, nextY);
      const isStraight = command === LINE_TO || command === CLOSE_PATH;
      if (!isStraight || Math.min(Math.abs(nextX - x), Math.abs(nextY - y)) > MAX_SLANT) subpath.isRectilinear = false;
      else if (nextX !== x || nextY !== y)
        subpath.segments.push({
          x: Math.min(x, nextX),
          right: Math.max(x, nextX),
          top: Math.min(y, nextY),
          bottom: Math.max(y, nextY),
        });
    }
    [x, y] = [nextX, nextY];
  }
  return subpaths;
}

export const isRectangle = ({ isRectilinear, segments }: Subpath): boolean =>
  isRectilinear && segments.length >= 3 && segments.length <= 4;
