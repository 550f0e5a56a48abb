import type { TransferProgress } from '@renderhall/mcp-files';
import { Presets, SingleBar } from 'cli-progress';

/** Shows how a call is going, on stderr: a bar on a terminal, and elsewhere a line for each stage and each tenth. */
export class Progress implements Disposable {
  private readonly bar = process.stderr.isTTY
    ? new SingleBar(
        { format: '{bar} {status}', barsize: 30, clearOnComplete: true, linewrap: true },
        Presets.shades_classic,
      )
    : undefined;
  private readonly transfers = new Map<string, TransferProgress>();
  private lastStep = '';

  readonly onProgress = (transfer: TransferProgress): void => {
    this.transfers.set(`${transfer.direction} ${transfer.name} ${transfer.size}`, transfer);
    const alike = [...this.transfers.values()].filter(({ direction }) => direction === transfer.direction);
    const total = (field: 'bytes' | 'size') => alike.reduce((sum, each) => sum + each[field], 0);
    const percent = Math.floor((100 * total('bytes')) / total('size'));
    this.show(`${transfer.direction === 'upload' ? 'Uploading' : 'Downloading'}, ${percent}%`);
  };

  readonly onTask = ({ status, statusMessage }: { status: string; statusMessage?: string }): void => {
    if (status === 'working' && statusMessage) this.show(statusMessage);
  };

  [Symbol.dispose](): void {
    this.bar?.stop();
  }

  /** A task has no number for its progress, only a message such as "Encoding, 42%, about 3 min left". */
  private show(status: string): void {
    const percent = Number(/(\d+)%/.exec(status)?.[1] ?? 0);
    const step = `${status.split(',')[0]} ${Math.floor(percent / 10)}`;
    if (this.bar?.isActive) this.bar.update(percent, { status });
    else if (this.bar) this.bar.start(100, percent, { status });
    else if (step !== this.lastStep) console.error(status);
    this.lastStep = step;
  }
}
