import { LocalFile, type LocalFileOptions } from '@renderhall/mcp-files';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, isAbsolute, join, parse, relative, sep } from 'node:path';
import { pathFrom, type Access } from '../client/local-sources.js';
import { CliError } from '../exit.js';
import { Home } from '../stack/home.js';

const real = (path: string) => (existsSync(path) ? realpathSync(path) : path);

/** Where a model may name files without asking, and where results go. */
export class Folders implements Access {
  readonly allowed: string[];
  /** Relative paths start here. */
  readonly base: string;
  readonly output: string;
  /** It holds the stack's keys, and may sit in a project. */
  private readonly stackHome = real(new Home(process.env.RENDERHALL_HOME).folder);

  constructor({ allow, output }: { allow?: string[]; output?: string }, cwd = process.cwd()) {
    // Desktop hosts start servers in the root or the home folder, which nobody chose to share.
    const isProject = ![parse(cwd).root, real(homedir())].includes(cwd);
    this.allowed = (allow ?? (isProject ? [cwd] : [])).map((folder) => {
      const path = pathFrom(cwd, folder);
      if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(path);
      throw new CliError('badInput', `--allow names ${path}, which is not a folder.`);
    });
    this.base = this.allowed[0] ?? homedir();
    this.output = output ? pathFrom(cwd, output) : join(this.base, 'renderhall-output');
  }

  /** Opens a file by its real path, so that the path which `allows` judges is the one that is read. */
  async open(path: string, options: LocalFileOptions): Promise<LocalFile> {
    const realPath = await realpath(path).catch((error: unknown) => {
      throw this.allows(path) ? error : this.refusal([path]);
    });
    return LocalFile.open(realPath, { name: basename(path), ...options });
  }

  allows(realPath: string): boolean {
    const isVisibleIn = (folder: string) => {
      const rest = relative(folder, realPath);
      // This also turns away `..`.
      return !isAbsolute(rest) && !rest.split(sep).some((name) => name.startsWith('.'));
    };
    return !isVisibleIn(this.stackHome) && this.allowed.some(isVisibleIn);
  }

  refusal(paths: string[]): CliError {
    return new CliError(
      'badInput',
      `Not sent, as hidden or outside the allowed folders (${this.allowed.join(', ') || 'none'}): ${paths.join(', ')}. ` +
        'The user can move the file, or add its folder with "renderhall mcp --allow FOLDER".',
    );
  }
}
