import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SPEECH_RATE, type Range } from '@renderhall/timeline';
import { ffmpeg } from '../ffmpeg.js';
import { Graph } from '../graph.js';
import { sourceInput, type Located, type OpenSource } from '../input.js';
import { run, type Workspace } from '../run.js';
import { readSound } from './source.js';

/** Far longer than any line takes to say. A speech model that runs away is cut here. */
const MAX_LINE_SECONDS = 120;
/** Keeps a little of the quiet before the first sound, and rises through it from nothing. */
const TRIM_START =
  'silenceremove=start_periods=1:start_threshold=-55dB:start_silence=0.04,asetpts=N/SR/TB,afade=d=0.01';

/** Says a line in one of flite's voices, and gives the path of a WAV. */
export async function speakDraft(text: string, voice: string, workspace: Workspace): Promise<string> {
  // flite knows only ASCII, and would take each byte of anything else for a word.
  const ascii = text
    .normalize('NFKD')
    .replaceAll(/\p{M}/gu, '')
    .replaceAll(/[‘’]/g, "'")
    .replaceAll(/[–—]/g, ', ')
    .replaceAll(
      /([€£])([\d.,]*\d)/g,
      (_, sign: string, amount: string) => `${amount} ${sign === '€' ? 'euros' : 'pounds'}`,
    )
    .replaceAll(/[^ -~]/g, ' ');
  await writeFile(join(workspace.dir, 'line'), `${ascii}\n`);
  await run('flite', ['-voice', voice, '-f', 'line', '-o', 'said'], workspace);
  return join(workspace.dir, 'said');
}

/** Makes voiced lines alike, as bare 16-bit mono samples that start and end at zero, so they join without a click. */
export async function tidySpeech(lines: Located[], workspace: Workspace): Promise<string[]> {
  const graph = new Graph();
  const outputs = lines.flatMap((line, index) => {
    const sound = graph.chain({ label: `${graph.input(sourceInput(line), line.name)}:a:0`, type: 'audio' }, [
      `aresample=${SPEECH_RATE}:ochl=mono:osf=flt`,
      `atrim=end_sample=${MAX_LINE_SECONDS * SPEECH_RATE}`,
      `${TRIM_START},areverse,${TRIM_START},areverse`,
      'apad=whole_dur=0.05,asetpts=N/SR/TB',
    ]);
    return [...graph.map(sound), '-f', 's16le', `line${index}`];
  });
  await ffmpeg(graph, outputs, workspace);
  return lines.map((_, index) => join(workspace.dir, `line${index}`));
}

/** Part of a source's sound, as the 16 kHz mono WAV that speech recognisers work from. */
export async function excerpt(source: OpenSource, { from, to }: Range, workspace: Workspace): Promise<string> {
  const graph = new Graph();
  const sound = readSound(graph, source, from, { sampleRate: 16_000, channels: 1 });
  const part = graph.chain(sound, [`atrim=end=${(to - from).toFixed(6)}`]);
  await ffmpeg(graph, [...graph.map(part), '-map_metadata', '-1', '-f', 'wav', 'excerpt'], workspace);
  return join(workspace.dir, 'excerpt');
}
