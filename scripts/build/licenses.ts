import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

function formatLicense(packageDirectory: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(packageDirectory, 'package.json'), 'utf8')) as Record<
    string,
    string
  >;
  const fileName = readdirSync(packageDirectory).find((entry) => /^licen[cs]e/i.test(entry));
  const licenseText = fileName ? readFileSync(join(packageDirectory, fileName), 'utf8').trim() : '';
  return `## ${name} ${version} (${license})\n\n${licenseText}\n`;
}

/** Writes dist/LICENSES.md for the packages that contain `bundledPaths`. */
export function writeLicenses(bundledPaths: string[]): void {
  const directories = new Set(
    bundledPaths.flatMap((path) => path.replaceAll('\\', '/').match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
  );
  const packageDirectories = [...directories].filter((directory) => existsSync(join(directory, 'package.json'))).sort();
  writeFileSync('dist/LICENSES.md', `# Bundled libraries\n\n${packageDirectories.map(formatLicense).join('\n')}`);
}
