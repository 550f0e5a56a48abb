import { SPOKEN_FORMATS } from '@renderhall/timeline';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { callTool } from '../client/call-tool.js';
import { describeModels } from '../client/describe.js';
import { Destination } from '../client/destination.js';
import { attachSources } from '../client/local-sources.js';
import { decimal } from './numbers.js';
import { addSaveFlags, applyOutputFlags, type OutputFlags, type SaveFlags } from './output-flags.js';
import { spendingCommand, startJob, toolCommand, type JobFlags, type ToolFlags } from './tool-command.js';

type Pairs = [name: string, value: string][];
type SpeakFlags = OutputFlags & JobFlags & { text?: string; voice?: string; loudness?: number };
type GenerateFlags = SaveFlags & JobFlags & { input?: Pairs; param?: Pairs };

export function addGenerationCommands(program: Command): void {
  addSaveFlags(spendingCommand(program, 'speak', 'read a text or Markdown file aloud, and save the sound'))
    .argument('[source]', 'a path, an asset id or a URL')
    .option('--text <text>', 'the words themselves, instead of a file')
    .option('--voice <id>', 'one from list-models')
    .option('--loudness <lufs>', 'the loudness to reach, such as -16', decimal)
    .addOption(new Option('--format <format>', 'the kind of file (default: mp3)').choices(SPOKEN_FORMATS))
    .action(speak);

  addSaveFlags(spendingCommand(program, 'generate', 'make a video, image or sound with a model, and save it'))
    .argument('<model>', 'one from list-models')
    .argument('<prompt>')
    .option('--input <name=source>', 'a reference file, such as image=pier.jpg; may be repeated', addPair)
    .option('--param <name=value>', 'such as duration=5; may be repeated', addPair)
    .action(generate);

  addSaveFlags(spendingCommand(program, 'transcribe', 'save a word-timed VTT of a recording'))
    .argument('<source>', 'a path, an asset id or a URL')
    .option('--language <code>', 'such as en (default: detected)')
    .action(async (source: string, flags: SaveFlags & JobFlags & { language?: string }) => {
      const saveTo = new Destination(flags.output, flags.force);
      await startJob('transcribe', await attachSources({ source, language: flags.language }, '.'), flags, { saveTo });
    });

  toolCommand(program, 'list_models', 'list models and voices, with prices; --json adds their inputs and params')
    .argument('[query]', 'text in the id, provider or description')
    .option('--kind <kind>', 'video, image, audio, speech or transcription')
    .action(async (query: string | undefined, { json, kind }: ToolFlags & { kind?: string }) => {
      await callTool('list_models', { query, kind }, { json, describe: describeModels });
    });
}

async function speak(source: string | undefined, flags: SpeakFlags): Promise<void> {
  const { text, voice, loudness } = flags;
  const saveTo = new Destination(flags.output, flags.force);
  const outputs = applyOutputFlags([{}], flags, saveTo.file);
  await startJob('speak', await attachSources({ source, text, voice, loudness, outputs }, '.'), flags, { saveTo });
}

async function generate(model: string, prompt: string, flags: GenerateFlags): Promise<void> {
  const saveTo = new Destination(flags.output, flags.force);
  const byName = Map.groupBy(flags.input ?? [], ([name]) => name);
  const inputs = Object.fromEntries([...byName].map(([name, pairs]) => [name, pairs.map(([, source]) => source)]));
  const params = Object.fromEntries((flags.param ?? []).map(([name, value]) => [name, valueOf(value)]));
  await startJob('generate', await attachSources({ model, prompt, inputs, params }, '.'), flags, { saveTo });
}

function addPair(text: string, earlier: Pairs = []): Pairs {
  const [, name, value = ''] = /^(\w+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it as name=value.');
  return [...earlier, [name, value]];
}

/** JSON, such as `5` or `true`, or else text, such as `16:9`. */
function valueOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
