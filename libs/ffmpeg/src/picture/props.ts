import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import type { Warning } from '@renderhall/timeline';
import { subfolder } from '../ffmpeg.js';
import type { Workspace } from '../run.js';

/** A file that a segment's graph reads, made beforehand: lettering, a scaled still, the sound for a waveform. */
export type Prop = { path: string; warnings?: Warning[] };
export type MakeProp = (workspace: Workspace) => Promise<Prop>;

/** Makes a prop, or gives one that was made for the same key a moment ago. A slide's three segments share theirs so. */
export type KeepProp = (key: string, make: () => Promise<Prop>) => Promise<Prop>;

/** The props that a graph asks for while it is built. */
export class Props {
  private readonly wanted = new Map<string, { name: string; make: MakeProp }>();
  private readonly made = new Map<string, Prop>();

  /** Gives the name that the file will have. `recipe` holds all that decides its content. */
  ask(recipe: unknown, make: MakeProp): string {
    const key = JSON.stringify(recipe);
    const prop = this.wanted.get(key) ?? { name: `prop${this.wanted.size}`, make };
    this.wanted.set(key, prop);
    return prop.name;
  }

  async make(workspace: Workspace, keep: KeepProp = (_, make) => make()): Promise<void> {
    for (const [key, { name, make }] of this.wanted) {
      const prop = await keep(key, async () => make(await subfolder(workspace)));
      await symlink(prop.path, join(workspace.dir, name));
      this.made.set(name, prop);
    }
  }

  warningsOf(name: string): Warning[] {
    return this.made.get(name)?.warnings ?? [];
  }
}
