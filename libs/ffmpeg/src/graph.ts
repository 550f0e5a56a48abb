/** A stream inside a filter graph. */
export type Pad = { label: string; type: 'video' | 'audio' };
export type Filters = (string | false | undefined)[];

type Node = { inputs: Pad[]; filters: string; output: Pad };

/**
 * A filter graph with its inputs and side files. Asking twice for the same thing gives the same pad, and a pad with
 * several readers is split, so outputs share their decoding without knowing of one another.
 */
export class Graph {
  readonly inputs: { args: string[]; name?: string; key: string }[] = [];
  /** Contents by file name. Anything long or of the caller's goes in a file, never in a filter's text. */
  readonly files = new Map<string, string>();
  private readonly nodes = new Map<string, Node>();
  private readonly mapped: Pad[] = [];

  /** Gives the input's number. `name` is the caller's name for it, for errors. Each `reader` gets an input of its own. */
  input(args: string[], name?: string, reader?: unknown): number {
    const key = JSON.stringify([args, reader]);
    const known = this.inputs.findIndex((input) => input.key === key);
    return known >= 0 ? known : this.inputs.push({ args, name, key }) - 1;
  }

  file(content: string, extension = ''): string {
    const name = [...this.files].find(([, known]) => known === content)?.[0] ?? `side${this.files.size}${extension}`;
    this.files.set(name, content);
    return name;
  }

  chain(from: Pad | Pad[], filters: Filters, type = [from].flat()[0]?.type ?? 'video'): Pad {
    const inputs = [from].flat();
    const text = filters.filter(Boolean).join(',') || (type === 'video' ? 'null' : 'anull');
    const key = `${inputs.map((pad) => pad.label).join()}>${text}`;
    const node = this.nodes.get(key) ?? { inputs, filters: text, output: { label: `n${this.nodes.size}`, type } };
    this.nodes.set(key, node);
    return node.output;
  }

  /** The arguments that send a pad to the next output file. */
  map(pad: Pad): string[] {
    return ['-map', `[out${this.mapped.push(pad) - 1}]`];
  }

  toString(): string {
    const outputs = this.mapped.map((pad, index): Node => {
      return {
        inputs: [pad],
        filters: pad.type === 'video' ? 'null' : 'anull',
        output: { ...pad, label: `out${index}` },
      };
    });
    const nodes = [...this.nodes.values(), ...outputs];
    const readers = Map.groupBy(
      nodes.flatMap((node) => node.inputs),
      (pad) => pad.label,
    );
    const branches = new Map<string, string[]>();
    const splits = [...readers].flatMap(([label, pads], index) => {
      if (pads.length === 1) return [];
      const names = pads.map((_, branch) => `[s${index}_${branch}]`);
      branches.set(label, names);
      return [`[${label}]${pads[0]?.type === 'audio' ? 'asplit' : 'split'}=${pads.length}${names.join('')}`];
    });
    const read = (pad: Pad) => branches.get(pad.label)?.shift() ?? `[${pad.label}]`;
    const chains = nodes.map(
      ({ inputs, filters, output }) => `${inputs.map(read).join('')}${filters}[${output.label}]`,
    );
    return [...splits, ...chains].join(';\n');
  }
}
