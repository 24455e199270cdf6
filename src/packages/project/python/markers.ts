// Environment markers (PEP 508), which select one of several locked versions of a package.
import { join } from 'node:path';
import { listAncestorDirectories } from '../directories.ts';
import { keepText, readProjectFile } from '../project-files.ts';

/** Stands for the newest interpreter, if the project names none. */
const NEWEST_PYTHON = '3.999.0';
const MAX_MARKER_LENGTH = 20_000;

export type MarkerEnvironment = Map<string, string>;

function findPythonVersion(directory: string): string | undefined {
  for (const ancestor of listAncestorDirectories(directory)) {
    const readFile = (path: string): string => readProjectFile(join(ancestor, path), keepText) ?? '';
    const match =
      /^version(?:_info)? *= *(\d+\.\d+(?:\.\d+)?)/m.exec(readFile('.venv/pyvenv.cfg')) ??
      /^[a-z@-]*(\d+\.\d+(?:\.\d+)?)/m.exec(readFile('.python-version'));
    if (match) return match[1];
  }
  return undefined;
}

export function getMarkerEnvironment(directory: string): MarkerEnvironment {
  const version = findPythonVersion(directory) ?? NEWEST_PYTHON;
  const systemNames: Record<string, string> = { win32: 'Windows', darwin: 'Darwin' };
  return new Map([
    ['python_version', version.split('.').slice(0, 2).join('.')],
    ['python_full_version', version],
    ['sys_platform', process.platform],
    ['platform_system', systemNames[process.platform] ?? 'Linux'],
    ['os_name', process.platform === 'win32' ? 'nt' : 'posix'],
    ['implementation_name', 'cpython'],
    ['platform_python_implementation', 'CPython'],
  ]);
}

function compareValues(actual: string, expected: string): number {
  if (!/^\d/.test(actual)) return Number(actual !== expected);
  const [actualParts = [], expectedParts = []] = [actual, expected].map((version) => version.split('.'));
  for (let index = 0; index < 3 && expectedParts[index] !== '*'; index++) {
    const difference = Number(actualParts[index] ?? 0) - Number.parseInt(expectedParts[index] ?? '0', 10);
    if (difference) return difference;
  }
  return 0;
}

function evaluateComparison(actual: string, operator: string, expected: string): boolean {
  if (operator.endsWith('in')) return expected.includes(actual) === (operator === 'in');
  const order = compareValues(actual, expected);
  if (operator === '!=') return order !== 0;
  if (order === 0) return operator.endsWith('=');
  return order < 0 ? operator.startsWith('<') : /^[>~]/.test(operator);
}

/** A comparison of a variable that `environment` lacks, such as `extra`, is true. */
export function matchesMarker(marker: string | undefined, environment: MarkerEnvironment): boolean {
  if (!marker || marker.length > MAX_MARKER_LENGTH) return true;
  // Each level holds the value of the finished `or` operands, and that of the current chain of `and` operands.
  const levels = [{ hasTrueOperand: false, isChainTrue: true }];
  const closeLevel = (): boolean => {
    const level = levels.pop();
    return !level || level.hasTrueOperand || level.isChainTrue;
  };
  const tokenPattern = /[()]|\bor\b|\b(\w+) *([<>=!~]{1,3}|\bnot in|\bin) *["']([^"']*)["']/g;
  for (const [token, variable = '', operator = '', expected = ''] of marker.matchAll(tokenPattern)) {
    if (token === '(') {
      levels.push({ hasTrueOperand: false, isChainTrue: true });
    } else if (token === 'or') {
      levels.push({ hasTrueOperand: closeLevel(), isChainTrue: true });
    } else {
      const actual = environment.get(variable);
      const value = token === ')' ? closeLevel() : !actual || evaluateComparison(actual, operator, expected);
      const level = levels.at(-1);
      if (level) level.isChainTrue &&= value;
    }
  }
  return closeLevel();
}
