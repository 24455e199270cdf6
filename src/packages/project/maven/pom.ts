import { isTag } from 'domhandler';
import { findXmlElements, getXmlText, parseXml, type XmlNode } from '../../xml.ts';
import { createSyntaxError } from '../project-files.ts';

/** The fields may contain `${property}`. */
export interface PomDependency {
  groupId: string;
  artifactId: string;
  version: string;
  scope: string;
  /** The POM that declares it. */
  file: string;
}

export interface Pom {
  file: string;
  groupId: string;
  artifactId: string;
  version: string;
  parent?: (PomDependency & { relativePath: string }) | undefined;
  properties: Map<string, string>;
  modules: string[];
  dependencies: PomDependency[];
  managedDependencies: PomDependency[];
}

const getText = (parent: XmlNode, path?: string): string => getXmlText(parent, path) ?? '';

export function parsePom(text: string, file: string): Pom {
  const [project] = findXmlElements(parseXml(text), 'project');
  // The parser accepts anything, so a truncated file or a merge conflict would silently lose or mix dependencies.
  if (!project || !/<\/project\s*>/.test(text) || /^<{7} /m.test(text)) throw createSyntaxError(text, text.length);
  const parseDependency = (element: XmlNode): PomDependency => ({
    groupId: getText(element, 'groupId'),
    artifactId: getText(element, 'artifactId'),
    version: getText(element, 'version'),
    scope: getText(element, 'scope'),
    file,
  });
  const defaultProfiles = findXmlElements(project, 'profiles/profile').filter(
    (profile) => getText(profile, 'activation/activeByDefault') === 'true',
  );
  const selectActive = (path: string): XmlNode[] =>
    [project, ...defaultProfiles].flatMap((root) => findXmlElements(root, path));
  const [parent] = findXmlElements(project, 'parent').map((element) => {
    const hasRelativePath = findXmlElements(element, 'relativePath').length > 0;
    return { ...parseDependency(element), relativePath: hasRelativePath ? getText(element, 'relativePath') : '..' };
  });
  const { groupId, artifactId, version } = parseDependency(project);
  const propertyElements = selectActive('properties').flatMap(({ children }) => children.filter(isTag));
  return {
    file,
    groupId: groupId || (parent?.groupId ?? ''),
    artifactId,
    version: version || (parent?.version ?? ''),
    parent,
    properties: new Map(propertyElements.map((element) => [element.name, getText(element)])),
    modules: [...selectActive('modules/module'), ...selectActive('subprojects/subproject')].map((element) =>
      getText(element),
    ),
    dependencies: selectActive('dependencies/dependency').map(parseDependency),
    managedDependencies: selectActive('dependencyManagement/dependencies/dependency').map(parseDependency),
  };
}
