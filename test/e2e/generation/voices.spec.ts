import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { Reader } from '@contentauth/c2pa-node';
import { describe, expect, it } from '@jest/globals';
import { issueCertificates } from '../../../libs/render/src/testing/certificates.js';
import { folder, lavfi, make, write } from '../media/support/make.js';
import { expectNear, hear, probe } from '../media/support/measure.js';
import { hallWith } from './hall.js';

function certificate() {
  const { signer } = issueCertificates(folder);
  return { RENDERHALL_C2PA_CERTIFICATE: signer.certificate, RENDERHALL_C2PA_KEY: signer.key };
}

const sheets = createServer((_, response) => response.end('\ufeffname;line\r\nAda;Ahoy.\r\nBo;Avast.\r\n')).unref();
await once(sheets.listen(0, '127.0.0.1'), 'listening');
const sheetsOrigin = `http://127.0.0.1:${sheets.address().port}`;

// A tenth of a cent a character, and six cents a minute.
const hall = hallWith(() => ({
  RENDERHALL_SPEECH_USD: '1000',
  RENDERHALL_TRANSCRIPTION_USD: '0.06',
  RENDERHALL_PRIVATE_ORIGINS: sheetsOrigin,
  ...certificate(),
}));
const said = () =>
  hall.standIn.spoken
    .splice(0)
    .map(({ input }) => input)
    .sort();

describe('a speech server', () => {
  it('voices the rows of a CSV that is a URL, but not past maxCostUsd or with a column missing', async () => {
    const { run, spent } = await hall.account();
    const render = (text, maxCostUsd?) =>
      run('render', {
        timeline: { scenes: [{ narration: { text } }] },
        outputs: [{ name: '{{name}}.wav' }],
        variants: `${sheetsOrigin}/crew.csv`,
        maxCostUsd,
      });
    await Promise.all([
      expect(render('{{lines}}')).rejects.toThrow('crew.csv has no such column'),
      expect(render('{{line}}', 0.01)).rejects.toThrow('OVER_BUDGET'),
    ]);
    const { job } = await render('{{line}}');
    expect(job.outputs.map(({ name }) => name)).toEqual(['Ada.wav', 'Bo.wav', 'manifest.csv']);
    expect([said(), await spent()]).toEqual([['Ahoy.', 'Avast.'], 0.011]);
  });

  it('voices and bills each sentence once, and a corrected one alone', async () => {
    const account = await hall.account(0.04);
    const book = (last) => ({
      source: 'book.md',
      files: [write('book.md', `# Tides\n\nIt came in. It came in. ${last}`)],
    });
    expect((await account.call('speak', { text: 'It came in. It came in.', dryRun: true })).estimate.costUsd).toBe(
      0.011,
    );
    const first = await account.run('speak', { ...book('It went ot.'), outputs: [{ format: 'wav' }] });
    expect(hall.standIn.spoken[0]).toMatchObject({ model: 'kokoro', voice: 'af_heart', response_format: 'wav' });
    expect([said(), first.job.costUsd, first.job.warnings]).toEqual([
      ['It came in.', 'It went ot.', 'Tides'],
      0.027,
      [],
    ]);

    // The stand-in's tone starts and stops dead. It never moves by more than this from one sample to the next.
    const { samples, duration } = hear(first.paths[0]);
    expect(samples.reduce((most, value, n) => Math.max(most, Math.abs(value - (samples[n - 1] ?? 0))), 0)).toBeLessThan(
      0.015,
    );
    expectNear(duration, 38 / 20 + 1 + 0.3 + 0.3 + 0.5, 0.02);

    const second = await account.run('speak', book('It went out.'));
    expect([said(), second.job.costUsd, await account.spent()]).toEqual([['It went out.'], 0.012, 0.039]);
    const scenes = [{ narration: { text: 'It came in.' } }];
    expect(
      (await account.run('render', { timeline: { scenes }, outputs: [{ format: 'mp3' }], maxCostUsd: 0 })).job.costUsd,
    ).toBe(0);
    expect((await account.call('speak', book('It stayed.'))).error.code).toBe('OVER_BUDGET');
    expect(said()).toEqual([]);
  });

  it('forgets what it voiced of a script when that is deleted', async () => {
    const account = await hall.account();
    const { job } = await account.run('speak', { source: 'secret.txt', files: [write('secret.txt', 'Keep it.')] });
    const cached = () => hall.stack.database.cacheEntry.count({ where: { accountId: account.accountId } });
    expect([said(), await cached()]).toEqual([['Keep it.'], 3]);
    const { provenance } = await account.call('get_media', { assetId: job.outputs[0].assetId });
    await account.run('delete_media', { assetId: provenance.sources[0].assetId });
    expect(await cached()).toBe(0);
  });

  it('bills a sentence once when two jobs want it at once', async () => {
    const account = await hall.account();
    await Promise.all([1, 2, 3].map(() => account.run('speak', { text: 'All at once.' })));
    expect([said(), await account.spent()]).toEqual([['All at once.'], 0.012]);
  });

  it.each([
    [429, 'succeeded', 2, 0.003],
    ['drop', 'OUTCOME_UNKNOWN', 1, 0.003],
    ['cut', 'OUTCOME_UNKNOWN', 1, 0.003],
    [400, 'GENERATION_FAILED', 1, 0],
  ])('after a %s ends as %s', async (fault, outcome, requests, usd) => {
    hall.standIn.audio.faults = [fault];
    const job = await (await hall.account()).call('speak', { text: 'Hi.', waitSeconds: 50 });
    expect([job.error?.code ?? job.state, said().length, job.costUsd]).toEqual([outcome, requests, usd]);
  });
});

describe('a transcription server', () => {
  /** A burst at every tenth second, and one right across the line between two chunks. Its level is its number. */
  const TIMES = [...Array.from({ length: 12 }, (_, n) => n * 10 + 1), 119.8, 121, 131];
  const level = TIMES.map((time, n) => `${n + 1}/20*between(t,${time},${time + 0.4})`).join('+');
  const talk = () => make('talk.flac', lavfi(`aevalsrc='${level}':d=135:s=2000`));

  /** Hears each burst as a word, which is bare as OpenAI's are, and punctuated only in the text. */
  function hearBursts({ wav }) {
    const samples = new Int16Array(new Uint8Array(wav.subarray(wav.indexOf('data') + 8)).buffer);
    const words = [];
    for (let at = 0; at < samples.length; at += 160) {
      if (samples[at] < 800) continue;
      words.push({
        word: `w${Math.round((samples[at + 1600] / 32768) * 20)}`,
        start: at / 16_000,
        end: at / 16_000 + 0.4,
      });
      at += 8000;
    }
    return { text: words.map(({ word }) => `${word},`).join(' '), words };
  }

  it('hears a long recording in chunks, times each word once, and captions an edit with no new request', async () => {
    const [account, { audio, transcribed }] = [await hall.account(), hall.standIn];
    audio.transcript = hearBursts;
    const { job: added } = await account.run('add_media', { files: [talk()], waitSeconds: 50 });
    const request = { source: added.outputs[0].assetId, language: 'en' };
    const quote = await account.call('transcribe', { ...request, dryRun: true });
    const { job, paths } = await account.run('transcribe', request);
    expect([quote.estimate.costUsd, job.costUsd, job.outputs[0].name]).toEqual([0.143, 0.143, 'talk.vtt']);
    expect(transcribed.splice(0)).toMatchObject(Array(2).fill({ language: 'en', granularities: ['word', 'segment'] }));

    const vtt = readFileSync(paths[0], 'utf8');
    expect(vtt.match(/w\d+,/g)).toEqual(TIMES.map((_, n) => `w${n + 1},`));
    expect(vtt).toMatch(/00:01:59\.8\d\d --> 00:02:01\.4\d\d\nw13, <00:02:01\.0\d\d>w14,/);

    const scenes = [
      { source: request.source, from: 120.5, to: 122 },
      { source: request.source, from: 10, to: 12, speed: 2 },
    ];
    const timeline = { scenes, captions: { from: 'speech', language: 'en' } };
    const edit = await account.run('render', { timeline, outputs: [{ format: 'srt' }] });
    expect(readFileSync(edit.paths[0], 'utf8')).toMatch(
      /^1\n00:00:00,5\d\d --> 00:00:00,9\d\d\nw14,\n\n2\n00:00:02,0\d\d --> 00:00:02,2\d\d\nw2,\n$/,
    );
    expect([transcribed, edit.job.costUsd]).toEqual([[], 0]);
  });

  it.each([
    [
      { text: 'One two', segments: [{ start: 0.2, end: 1, text: ' One two' }] },
      'WORD_TIMES_ESTIMATED',
      'One <00:00:00.600>two',
    ],
    [{ text: '' }, 'NO_SPEECH', 'WEBVTT'],
  ])('says what it makes of %j', async (transcript, code, text) => {
    hall.standIn.audio.transcript = () => transcript;
    const files = [make('short.wav', lavfi('sine=d=1'))];
    const { job, paths } = await (await hall.account()).run('transcribe', { source: 'short.wav', files });
    expect([job.warnings.map((warning) => warning.code), readFileSync(paths[0], 'utf8')]).toEqual([
      [code],
      expect.stringContaining(text),
    ]);
  });
});

describe('content credentials', () => {
  async function credentialsOf(path, mimeType, change = (bytes) => bytes) {
    const reader = await Reader.fromAsset({ buffer: change(readFileSync(path)), mimeType });
    const [actions, own] = ['c2pa.actions.v2', 'org.renderhall.provenance'].map((wanted): any =>
      reader.getActive().assertions.find(({ label }) => label === wanted),
    );
    return {
      state: reader.json().validation_state,
      type: actions.data.actions[0].digitalSourceType.split('/').at(-1),
      ...own.data,
    };
  }

  it('mark what was generated, down a chain of edits, and the digest is the signed file’s', async () => {
    const [account, run] = [await hall.account(), hall.standIn.script()];
    const clip = await account.run('generate', { model: 'seedance-lite', prompt: run.prompt });
    const [{ assetId: source, sha256 }] = clip.job.outputs;
    const edit = await account.run('transcode', {
      source,
      outputs: [{ format: 'mp4' }, { format: 'webm', quality: 'draft' }],
    });
    const card = await account.run('render', {
      timeline: { scenes: [{ background: 'red' }] },
      outputs: [{ format: 'jpg', width: 64 }],
    });

    const models = ['bytedance/seedance-1-lite'];
    expect(await credentialsOf(clip.paths[0], 'video/mp4')).toEqual({
      state: 'Valid',
      type: 'trainedAlgorithmicMedia',
      sources: [],
      models,
    });
    expect(await credentialsOf(edit.paths[0], 'video/mp4')).toEqual({
      state: 'Valid',
      type: 'compositeWithTrainedAlgorithmicMedia',
      sources: [{ sha256 }],
      models,
    });
    expect(await credentialsOf(card.paths[0], 'image/jpeg')).toMatchObject({ state: 'Valid', type: 'composite' });
    expect(await credentialsOf(edit.paths[0], 'video/mp4', (bytes) => bytes.fill(7, bytes.length - 4))).toMatchObject({
      state: 'Invalid',
    });

    const signed = readFileSync(edit.paths[0]);
    expect(edit.job.outputs[0]).toMatchObject({
      size: signed.length,
      sha256: createHash('sha256').update(signed).digest('hex'),
    });
    expect([signed.includes(run.prompt), signed.indexOf('moov') < signed.indexOf('mdat')]).toEqual([false, true]);
    expect(edit.job.warnings).toEqual([{ code: 'NOT_SIGNED', message: expect.stringContaining('.webm') }]);
  });

  it('leave sound and its chapters as they were', async () => {
    const outputs = ['m4b', 'mp3', 'flac'].map((format) => ({ format, metadata: { title: 'Marée' } }));
    const { job, paths } = await (await hall.account()).run('speak', { text: '# One\n\n# Two', outputs });
    for (const [index, path] of paths.entries()) {
      expect(await credentialsOf(path, job.outputs[index].mimeType)).toMatchObject({
        state: 'Valid',
        type: 'trainedAlgorithmicMedia',
      });
      const { chapters, format } = probe(path);
      expect([chapters.map(({ tags }) => tags.title), format.tags.title]).toEqual([['One', 'Two'], 'Marée']);
      expectNear(hear(path).duration, job.outputs[index].duration, 0.03);
    }
  });
});
