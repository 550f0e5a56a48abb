import { existsSync, globSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { packageFolder } from '../package.js';

export type Guide = { uri: string; name: string; description: string; mimeType: string; text: string };

const DOCS = {
  'docs/authoring.md': 'How to write a timeline, with recipes for common edits. Read it before a complex render.',
  'docs/reference.md': 'Every timeline and output field, with its default.',
};

/** The docs and examples that ship in the package. */
export function readGuides(): Guide[] {
  const read = (path: string, mimeType: string, description: string): Guide => {
    const text = readFileSync(join(packageFolder, path), 'utf8');
    return { uri: `renderhall://${path}`, name: basename(path), description, mimeType, text };
  };
  const docs = Object.entries(DOCS).filter(([path]) => existsSync(join(packageFolder, path)));
  const examples = globSync('examples/*.json', { cwd: packageFolder }).sort();
  return [
    ...docs.map(([path, description]) => read(path, 'text/markdown', description)),
    ...examples.map((path) => read(path, 'application/json', `An example to adapt: ${basename(path, '.json')}.`)),
  ];
}
