import type { TransferProgress } from '@renderhall/mcp-files';

/** Call options that word each transfer, task and progress note as a status, such as "Uploading, 42%". */
export function statusListeners(show: (status: string) => void) {
  const transfers = new Map<string, TransferProgress>();
  return {
    onProgress: (transfer: TransferProgress): void => {
      transfers.set(`${transfer.direction} ${transfer.name} ${transfer.size}`, transfer);
      const alike = [...transfers.values()].filter(({ direction }) => direction === transfer.direction);
      const total = (field: 'bytes' | 'size') => alike.reduce((sum, each) => sum + each[field], 0);
      const percent = Math.floor((100 * total('bytes')) / total('size'));
      show(`${transfer.direction === 'upload' ? 'Uploading' : 'Downloading'}, ${percent}%`);
    },
    onTask: ({ status, statusMessage }: { status: string; statusMessage?: string }): void => {
      if (status === 'working') show(statusMessage ?? 'Working');
    },
    onNote: ({ message }: { message?: string }): void => show(message ?? 'Working'),
  };
}
