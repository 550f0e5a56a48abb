import { expect, it } from '@jest/globals';
import { write } from './support/make.js';
import { expectNear, hear, is, probe, watch } from './support/measure.js';
import { render, run } from './support/studio.js';

const SMALL = { width: 320, height: 180, fps: 10 };
const BOOK = '# One\n\nThe tide came in. Dr. Lee *watched* it.\n\n## Two\n\nIt went out again.\n';

const secondsOf = (stamp) => stamp.split(/:/).reduce((sum, part) => sum * 60 + Number(part.replace(',', '.')), 0);
const cuesOf = (srt) =>
  [...srt.matchAll(/(\S+) --> (\S+)\n(.+)/g)].map(([, start, end, text]) => ({
    start: secondsOf(start),
    end: secondsOf(end),
    text,
  }));

it('reads Markdown into an M4B, with a chapter for each heading and each sentence where its caption is', async () => {
  const outputs = [{ format: 'm4b' }, { format: 'srt' }, { format: 'wav' }];
  const { paths, texts, job } = await run('speak', { source: write('book.md', BOOK), outputs });
  const cues = cuesOf(texts[1]);
  expect(cues.map(({ text }) => text)).toEqual([
    'One',
    'The tide came in.',
    'Dr. Lee watched it.',
    'Two',
    'It went out again.',
  ]);
  expect(job).toMatchObject({
    costUsd: 0,
    warnings: [{ code: 'DRAFT_VOICE' }],
    outputs: [{ name: 'book.m4b' }, {}, {}],
  });

  const { chapters } = probe(paths[0]);
  expect(chapters.map(({ tags }) => tags.title)).toEqual(['One', 'Two']);
  expectNear(
    chapters.map(({ start_time }) => Number(start_time)),
    [0, cues[3].start],
    0.002,
  );

  const sound = hear(paths[2]);
  for (const [index, { start, end }] of cues.entries()) {
    expect(sound.peak(start, start + 0.25)).toBeGreaterThan(-30);
    // Each line rises from silence and falls to it, so no join clicks.
    expect(sound.peak(end - 0.001, (cues[index + 1]?.start ?? sound.duration) + 0.001)).toBeLessThan(-55);
  }
});

it('says the same for a script saved as UTF-16 with CRLF, and makes an mp3 by default', async () => {
  // Too large to go inline, so it is unknown until it has been uploaded.
  const windows = Buffer.from(`\ufeff${BOOK.replaceAll('\n', '\r\n')}${' '.repeat(6e5)}`, 'utf16le');
  const [fromFile, fromText] = [
    await run('speak', { source: write('book.txt', windows) }),
    await run('speak', { text: BOOK }),
  ];
  expect(fromText.job.outputs[0]).toMatchObject({ name: 'speech.mp3', sha256: fromFile.job.outputs[0].sha256 });
});

it('times scenes by their narration, and moves the highlight along its captions', async () => {
  const timeline = (second) => ({
    ...SMALL,
    scenes: [
      { background: 'blue', narration: { text: 'Morning harbour lights.' } },
      { background: 'black', narration: { text: second, voice: 'draft-male' } },
    ],
    captions: { from: 'narration', maxWords: 3, highlightColor: 'yellow', fontSize: 22 },
  });
  const outputs = [{ quality: 'high' }, { format: 'srt' }];
  const { path, texts, job } = await render(timeline('Boats go out, and nets come in.'), outputs);
  const cues = cuesOf(texts[1]);
  expect(cues.map(({ text }) => text)).toEqual(['Morning harbour lights.', 'Boats go out,', 'and nets', 'come in.']);
  expectNear([cues[1].start, job.outputs[0].duration], [cues[0].end + 0.5, cues[3].end + 0.5], 0.06);

  const video = watch(path);
  expect([-0.1, 0.1].map((shift) => video.at(cues[1].start + shift).color(0.5, 0.1))).toEqual(['blue', 'black']);
  const frames = [0.15, 0.5, 0.85].map((share) => video.at(cues[0].end * share));
  const lit = frames.map((frame) => frame.find(([red, , blue]) => red > 150 && blue < red - 90));
  expect([lit[0].right <= lit[1].left, lit[1].right <= lit[2].left]).toEqual([true, true]);
  // The lettering stands still while its colours change.
  const lettering = frames.map((frame) => frame.find(([, green]) => green > 110));
  for (const side of ['top', 'bottom']) expect(new Set(lettering.map((box) => box[side])).size).toBe(1);
  expect(video.at(cues[0].end + 0.3).find(is('white')).count).toBe(0);

  const again = await render(timeline('Boats come home.'), outputs);
  expect(again.job.stats.framesCached).toBe(Math.round(cues[1].start * 10));
});

it('estimates narration in a dry run, and refuses what it cannot do before any work', async () => {
  const scenes = [{ duration: 2 }, { narration: { text: 'Thirty characters stand here..' } }];
  const { job } = await run('render', { timeline: { scenes }, dryRun: true });
  expect(job).toMatchObject({
    duration: 4.5,
    scenes: [{ estimated: false }, { start: 2, estimated: true }],
    estimate: { costUsd: 0 },
  });

  const source = write('old.txt', Buffer.from('Caf\xe9', 'latin1'));
  await expect(run('speak', { source })).rejects.toThrow('Save it as UTF-8');
  await expect(run('speak', { text: 'Hi', voice: 'alloy' })).rejects.toThrow('Use one of: draft-female');
  await expect(run('speak', { text: '你好，世界。' })).rejects.toThrow('speaks only English');
  await expect(run('transcribe', { source })).rejects.toThrow(/NOT_CONFIGURED.*RENDERHALL_TRANSCRIPTION_URL/);
  await expect(run('generate', { model: 'lyria', prompt: 'Waves' })).rejects.toThrow(/NOT_CONFIGURED.*FAL_KEY/);
});
