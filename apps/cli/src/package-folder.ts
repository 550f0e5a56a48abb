import { readFileSync } from 'node:fs';
import { join } from 'node:path';

// This file and its bundle in dist/apps/cli are equally deep.
export const packageFolder = join(import.meta.dirname, '../../..');
export const migrationsFolder = join(packageFolder, 'prisma/migrations');

export const { version } = JSON.parse(readFileSync(join(packageFolder, 'package.json'), 'utf8')) as { version: string };
