import { execFileSync } from 'node:child_process';
import { describe, expect, it } from '@jest/globals';
import { write } from './support/make.js';
import { count, expectNear, is, watch } from './support/measure.js';
import { render } from './support/studio.js';

const FRAME = { width: 640, height: 360, fps: 10 };
const inked = ([red, green, blue]) => red + green + blue > 200;
const difference = (a, b) =>
  a.bytes.reduce((sum, value, index) => sum + Number(Math.abs(value - b.bytes[index]) > 100), 0);

/** One frame for each layer. */
async function draw(layers, timeline = {}) {
  const { path, job } = await render({
    ...FRAME,
    ...timeline,
    scenes: layers.map((layer) => ({ duration: 0.1, layers: [layer] })),
  });
  return { frames: watch(path).frames, codes: job.warnings.map(({ code }) => code) };
}

describe('titles', () => {
  it('are drawn as typed, in any script', async () => {
    const pairs = [
      ['It\'s "done"', 'Its done'],
      ['Starts 12:30, gate [B]; a=b', 'Starts 12'],
      ['50% off', '50 off'],
      ['Hello {name}', 'Hello '],
      ['Yes\\No', 'Yes\nNo'],
      ['Q&A <live>', 'Q&A '],
      ['<b>bold</b> &amp;', 'bold &'],
      ['--help', 'help'],
      ['Go 🎬', 'Go 🚀'],
      ['مرحبا', 'سلامة'],
      ['你好世界', '今天下雨'],
      ['नमस्ते', 'दुनिया'],
      ['한국어 ไทย', 'שלום Привет'],
    ];
    const { frames, codes } = await draw(pairs.flat().map((text) => ({ text })));
    expect(pairs.filter((_, n) => difference(frames[n * 2], frames[n * 2 + 1]) < 100)).toEqual([]);
    expect(codes).toEqual([]);
  });

  it('join Arabic letters, and colour emoji', async () => {
    const { frames } = await draw([{ text: 'ههههه' }, { text: 'ه\u200c'.repeat(5) }, { text: '🍎' }]);
    expect(difference(frames[0], frames[1])).toBeGreaterThan(100);
    expect(frames[2].find(([red, green]) => red > 180 && green < 100).count).toBeGreaterThan(200);
  });

  it('wrap inside the margins, and shrink with a warning when they must', async () => {
    const wrapped = await draw([{ text: 'A title with far too many words for one line of this frame' }]);
    const shrunk = await draw([{ text: 'word '.repeat(120) }, { text: 'W'.repeat(600) }]);
    for (const { left, top, right, bottom } of [...wrapped.frames, ...shrunk.frames].map((frame) =>
      frame.find(inked),
    )) {
      expect([left >= 32, top >= 18, right <= 608, bottom <= 342, bottom - top > 50]).toEqual([
        true,
        true,
        true,
        true,
        true,
      ]);
    }
    expect([wrapped.codes, shrunk.codes]).toEqual([[], ['TEXT_DOES_NOT_FIT', 'TEXT_DOES_NOT_FIT']]);
  });

  it('take their style, colours and place', async () => {
    const looks = { text: 'Name', color: 'yellow', background: 'blue' };
    const { frames } = await draw([
      { ...looks, style: 'lower-third' },
      { ...looks, position: 'top right' },
      { ...looks, x: 100, y: '50%' },
    ]);
    const [lower, corner, placed] = frames.map((frame) => frame.find(is('blue')));
    expectNear(
      [lower.left, lower.bottom, corner.right, corner.top, placed.left, placed.top],
      [32, 284, 608, 22, 100, 180],
      2,
    );
    expect(frames[1].find(is('yellow')).count).toBeGreaterThan(300);
  });

  it('use a font that is sent, and say when one is neither sent nor installed', async () => {
    const file = String(execFileSync('fc-match', ['-f', '%{file}', 'Inconsolata']));
    const { frames, codes } = await draw(
      [undefined, file, 'No Such Font'].map((fontFamily) => ({ text: 'illicit', fontFamily })),
    );
    expect([difference(frames[0], frames[1]) > 100, difference(frames[0], frames[2]), codes]).toEqual([
      true,
      0,
      ['FONT_MISSING'],
    ]);
  });
});

describe('captions', () => {
  const SRT = '1\n00:00:00,500 --> 00:00:01,500\nCafé one\n\n2\n00:00:02,000 --> 00:00:03,000\nSeñor two\n';
  const CRLF = SRT.replaceAll('\n', '\r\n');
  const burn = (source, captions = {}, outputs?) =>
    render({ ...FRAME, scenes: [{ duration: 4 }], captions: { source, ...captions } }, outputs);

  it('show on exactly their frames', async () => {
    const { frames } = watch((await burn(write('plain.srt', SRT))).path);
    expect(frames.flatMap((frame, n) => (frame.find(inked).count > 0 ? [n] : []))).toEqual([
      ...count(5, 10),
      ...count(20, 10),
    ]);
  });

  it.each([
    ['a BOM', `\ufeff${SRT}`],
    ['CRLF', CRLF],
    ['CR', SRT.replaceAll('\n', '\r')],
    ['UTF-16', Buffer.from(`\ufeff${CRLF}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${CRLF}`, 'utf16le').swap16()],
    ['dots for commas', SRT.replaceAll(',', '.')],
    ['stray blank lines and spaces', `\n\n${SRT.replaceAll('\n\n', '\n \n\n').replaceAll('\n', ' \n')}\n\n`],
    ['styling', SRT.replace('Café', '{\\an8}<i>Café</i>').replace('two', '<font color="red">two</font>')],
    ['no numbers', SRT.replaceAll(/^\d\n/gm, '')],
    [
      'WebVTT',
      'WEBVTT - a title\nKind: captions\n\nNOTE a\nnote\n\nSTYLE\n::cue { color: red }\n\nfirst\n00:00.500 --> 00:01.500 align:start\n<v Ann>Caf&eacute; one\n\n00:02.000 --> 00:03.000\nSeñor <00:02.500><c>two</c>\n',
    ],
  ])('are the same from a file with %s', async (name, content) => {
    expect((await burn(write(`${name}.srt`, content), {}, [{ format: 'srt' }])).texts).toEqual([SRT]);
  });

  it('name the cause when the encoding cannot be told', async () => {
    await expect(burn(write('old.srt', Buffer.from(SRT, 'latin1')))).rejects.toThrow(
      'old.srt cannot be read: its text is not UTF-8 or UTF-16',
    );
  });

  it('highlight each word in turn, without moving', async () => {
    const video = watch((await burn(write('plain.srt', SRT), { highlightColor: 'yellow', fontSize: 40 })).path);
    const [first, second] = [0.6, 1.4].map((time) => video.at(time).find(is('yellow')));
    expect(first.right).toBeLessThan(second.left);
    expectNear(video.at(1.4).find(inked).left, video.at(0.6).find(inked).left, 1);
  });

  it('go in a track instead when not burnt, as typed', async () => {
    const source = write('odd.srt', '1\n00:00:01,000 --> 00:00:02,000\nQ&A <live> {name}\n');
    const { paths, texts } = await burn(source, { burn: false }, [{}, { format: 'vtt' }]);
    expect(watch(paths[0]).at(1.5).find(inked).count).toBe(0);
    const track = execFileSync('ffmpeg', [
      '-v',
      'error',
      '-i',
      paths[0],
      '-map',
      '0:s',
      '-c',
      'copy',
      '-f',
      'data',
      '-',
    ]);
    expect([String(track).includes('Q&A <live> {name}'), texts[1].includes('Q&amp;A &lt;live&gt; {name}')]).toEqual([
      true,
      true,
    ]);
  });
});
