import { expandMembers, findWorkspace } from '../directories.ts';
import { asStrings, getTable } from '../project-files.ts';
import { type Dependency, toIndirectDependency } from '../types.ts';
import { readPythonLockfile } from './lockfiles.ts';
import { getMarkerEnvironment, matchesMarker } from './markers.ts';
import { readPyproject, readPyprojectDependencies } from './pyproject.ts';
import { type Requirement, readRequirementsFiles } from './requirements.ts';

function listWorkspaceMembers(root: string): string[] {
  const { members, exclude } = getTable(readPyproject(root), 'tool', 'uv', 'workspace');
  const patterns = [...asStrings(members), ...asStrings(exclude).map((pattern) => `!${pattern}`)];
  return expandMembers(root, patterns, 'pyproject.toml');
}

export function readPythonDependencies(directory: string): Dependency[] {
  const { root, members } = findWorkspace(directory, listWorkspaceMembers);
  const environment = getMarkerEnvironment(directory);
  /** Keeps one requirement of each name: the first whose marker applies, or else the first. */
  function selectByMarker<T extends Requirement>(requirements: T[]): Map<string, T> {
    const selected = new Map<string, T>();
    for (const [name, group] of Map.groupBy(requirements, (requirement) => requirement.name)) {
      const requirement =
        (group.length > 1 && group.find(({ marker }) => matchesMarker(marker, environment))) || group[0];
      if (requirement) selected.set(name, requirement);
    }
    return selected;
  }

  const lockedRequirements = readPythonLockfile(root);
  // Beside a lockfile, requirements files are exports or serve other purposes, such as building the documentation.
  const listedRequirements = lockedRequirements ? [] : readRequirementsFiles(directory);
  const pins = lockedRequirements ?? listedRequirements.filter(({ version }) => version);
  const selectedPins = selectByMarker<Requirement>(pins);
  const directDependencies = members.flatMap((member) => {
    const declared = [
      ...readPyprojectDependencies(member, root),
      ...listedRequirements.filter(({ isDirect }) => isDirect && member === directory),
    ];
    return [...selectByMarker(declared).values()].map((requirement): Dependency => {
      const pin = selectedPins.get(requirement.name);
      const origin = pin && (lockedRequirements || pin.origin.kind !== 'default') ? pin.origin : requirement.origin;
      const { range, isDevelopment } = requirement;
      return { ...requirement, ...pin, origin, range, directory: member, isDirect: true, isDevelopment };
    });
  });
  // A lockfile without a manifest does not say which dependencies are direct.
  const isDirect = directDependencies.length === 0;
  return [
    ...directDependencies,
    ...selectedPins.values().map((pin) => ({ ...toIndirectDependency(pin, root), isDirect })),
    ...pins.map((pin) => toIndirectDependency(pin, root)),
  ];
}
