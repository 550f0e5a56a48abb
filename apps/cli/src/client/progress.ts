import { Presets, SingleBar } from 'cli-progress';

/** Shows how a call is going, on stderr: a bar on a terminal, and elsewhere a line for each stage and each tenth. */
export class Progress implements Disposable {
  private readonly bar = process.stderr.isTTY
    ? new SingleBar(
        { format: '{bar} {status}', barsize: 30, clearOnComplete: true, linewrap: true },
        Presets.shades_classic,
      )
    : undefined;
  private lastStep = '';

  [Symbol.dispose](): void {
    this.bar?.stop();
  }

  /** A task has no number for its progress, only a message such as "Encoding, 42%, about 3 min left". */
  show(status: string): void {
    const percent = Number(/(\d+)%/.exec(status)?.[1] ?? 0);
    const step = `${status.split(',')[0]} ${Math.floor(percent / 10)}`;
    if (this.bar?.isActive) this.bar.update(percent, { status });
    else if (this.bar) this.bar.start(100, percent, { status });
    else if (step !== this.lastStep) console.error(status);
    this.lastStep = step;
  }
}
