import type { Command } from 'commander';
import { wholeNumber } from './numbers.js';

type Flags = { allow?: string[]; output?: string; wait: number };

export function addMcp(program: Command): void {
  program
    .command('mcp')
    .description('serve a host over stdio, sending and saving local files for its model')
    .option('--allow <folders...>', 'where the model may name files (default: the working folder)')
    .option('-o, --output <folder>', 'where results are saved (default: renderhall-output in the first of those)')
    .option('--wait <seconds>', 'the longest that one call takes', wholeNumber('1 to 86400 seconds', 1, 86_400), 50)
    .action(async ({ allow, output, wait }: Flags) => {
      const { serveBridge } = await import('../bridge/serve.js');
      await serveBridge({ allow, output, waitMs: wait * 1000 });
    });
}
