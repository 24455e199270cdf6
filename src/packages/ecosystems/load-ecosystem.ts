import type { PackageType } from '../types.ts';
import type { Ecosystem } from './ecosystem.ts';

const LOADERS: Record<PackageType, () => Promise<Ecosystem>> = {
  npm: async () => (await import('./npm.ts')).npm,
  pypi: async () => (await import('./pypi.ts')).pypi,
  cargo: async () => (await import('./cargo.ts')).cargo,
  golang: async () => (await import('./golang.ts')).golang,
  maven: async () => (await import('./maven.ts')).maven,
};

export const loadEcosystem = (type: PackageType): Promise<Ecosystem> => LOADERS[type]();
