import { afterAll, afterEach, beforeAll, expect, it } from '@jest/globals';
import { describeInChromium, launchChromium } from '../support/browser.js';
import { until } from '../support/index.js';
import { clip } from './mcp-media.js';
import { useServer } from './mcp-server.js';
import { caller, CARD, inline } from './mcp-wire.js';
import { MARKUP, play, watchedPage } from './watched-page.js';

describeInChromium('the dashboard', () => {
  const server = useServer({ settings: { RENDERHALL_CONCURRENCY: '1' } });
  let browser, page, expectQuiet, agent;
  beforeAll(async () => {
    browser = await launchChromium();
    ({ page, expectQuiet } = await watchedPage(browser, [server.origin]));
    agent = server.first.declaring({});
  });
  afterEach(() => expectQuiet());
  afterAll(() => browser.close());

  const go = (place) => page.goto(`${server.origin}/admin#/${place}`);
  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  const sees = (text) => page.getByText(text).first().waitFor();
  const heading = (name) => page.getByRole('heading', { name }).waitFor();
  const badge = (state) => page.locator('.heading').getByText(state, { exact: true }).waitFor();
  const post = (path) =>
    fetch(`${server.origin}/admin/api/${path}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${server.operatorKey}` },
    });
  const start = async (label, timeline, more) =>
    (await agent.tool('render', { label, timeline, waitSeconds: 0, ...more })).jobId;
  const jobOf = (jobId) => agent.tool('get_job', { jobId, waitSeconds: 50 });

  it('signs in by keyboard, and shows an idle service', async () => {
    await go('');
    await page.getByLabel('Operator key').fill(server.apiKey);
    await page.keyboard.press('Enter');
    await sees('That is not the operator key.');
    await page.getByLabel('Operator key').fill(server.operatorKey);
    await page.keyboard.press('Enter');
    await sees('Nothing is running');
    await page.getByRole('region', { name: 'Workers' }).getByText('Idle').waitFor();
    expect(await page.evaluate('document.cookie')).toBe('');
    await page.getByRole('link', { name: 'Jobs', exact: true }).click();
    await sees('No jobs yet');
  });

  it('watches a render progress, plays it, and shows that a second found it cached', async () => {
    // Just enough work to be shared out among steps.
    const scenes = ['teal', 'navy'].map((background) => ({
      background,
      duration: 4,
      layers: [{ text: 'Hello', fadeIn: 4 }],
    }));
    const edit = { width: 1280, height: 720, scenes };
    await go('');
    await press('Pause the encode queue');
    await heading('The encode queue is paused');
    const jobId = await start('Promo', edit);
    await page.getByRole('region', { name: 'In progress' }).getByText('Promo').click();
    await sees('Waiting for a worker');

    // Holding the queue again after its first step keeps the job part done for as long as the page needs.
    await post('queues/encode/resume');
    await until(() => server.database.step.count({ where: { jobId, kind: 'encode', attempts: 1 } }));
    await post('queues/encode/pause');
    const progress = await until(() => page.getByLabel('Progress').evaluate((bar) => bar.value));
    expect(progress).toBeLessThan(1);
    await post('queues/encode/resume');
    await badge('Succeeded');
    expect(await play(page.locator('video'))).toEqual({ width: 1280, height: 720, seconds: 8 });
    await page.getByRole('region', { name: 'Request' }).getByText('"navy"').waitFor();
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('button', { name: 'Download' }).click(),
    ]);
    expect(download.suggestedFilename()).toMatch(/\.mp4$/);

    await go(`jobs/${(await jobOf(await start('Promo again', edit))).jobId}`);
    await heading('Promo again');
    await page.getByLabel('Steps by worker').press('End');
    await page.getByText(/^Finish · .*240 frames cached/).waitFor();
    expect(await page.locator('.timeline .mark.cached').count()).toBe(1);
  });

  it('drains a worker, and cancels the job that then waits', async () => {
    await go('');
    await page.getByRole('button', { name: /^Drain / }).click();
    await heading('Every worker is drained');
    await post('queues/quick/pause');
    const jobId = await start('Unwanted', CARD);
    await go(`jobs/${jobId}`);
    await press('Cancel job');
    await press('Cancel the job');
    await badge('Cancelled');
    expect(await jobOf(jobId)).toMatchObject({ state: 'cancelled' });

    await go('');
    await page
      .getByRole('region', { name: 'Workers' })
      .getByRole('button', { name: /^Resume / })
      .click();
    await press('Resume the quick queue');
    await page.getByRole('button', { name: /^Resume / }).waitFor({ state: 'detached' });
  });

  it('shows the cause of a failure that its caller is not told, and retries it', async () => {
    await server.sql(`ALTER TABLE "Asset" ADD CONSTRAINT full_moon CHECK (name <> 'doomed.mp4')`);
    await post('queues/encode/pause');
    const jobId = await start(MARKUP, CARD, { outputs: [{ name: 'doomed.mp4' }] });
    // Its next attempt is its last, which spares the waits between the others.
    const data = { failures: Array(4).fill('INTERNAL') };
    await until(async () => (await server.database.step.updateMany({ where: { jobId, kind: 'finish' }, data })).count);
    await post('queues/encode/resume');
    expect(JSON.stringify(await jobOf(jobId))).not.toContain('full_moon');

    await page.getByRole('region', { name: 'Latest failures' }).getByText(MARKUP).click();
    await page.getByRole('alert').getByText('full_moon').waitFor();
    await page.locator('.timeline .mark.bad').hover({ force: true });
    await sees(/^Finish · failed/);
    await server.sql('ALTER TABLE "Asset" DROP CONSTRAINT full_moon');
    await press('Retry');
    await badge('Succeeded');
    expect(await play(page.locator('video'))).toMatchObject({ width: 160 });
    await page.getByRole('link', { name: 'The job before' }).click();
    await badge('Failed');
    expect(await page.locator('img').count()).toBe(0);
  });

  it('draws a sound, which is silent and then loud', async () => {
    const timeline = { scenes: [{ duration: 2 }, { source: 'take.mp4' }] };
    await go(
      `jobs/${await start('Sound', timeline, { files: [inline('take.mp4', clip().bytes)], outputs: [{ format: 'mp3' }] })}`,
    );
    const heights = await until(async () => {
      const path = await page.getByLabel('Waveform').locator('path').first().getAttribute('d');
      const found = [...path.matchAll(/ ([\d.e-]+)V([\d.]+)/g)].map(([, top, bottom]) => bottom - top);
      return Math.max(...found) > 90 && found;
    });
    expect(Math.max(...heights.slice(0, 70))).toBeLessThan(5);
    expect(Math.min(...heights.slice(90, 150))).toBeGreaterThan(80);
  });

  it('searches and filters jobs', async () => {
    const lists = (...titles) =>
      until(async () => (expect(await page.locator('tbody th a').allTextContents()).toEqual(titles), true));
    await go('jobs');
    await lists('Sound', MARKUP, MARKUP, 'Unwanted', 'Promo again', 'Promo');
    await page.keyboard.type('/promo');
    await lists('Promo again', 'Promo');
    await page.getByRole('link', { name: 'Cancelled' }).click();
    await sees('No job matches');
    await page.getByLabel('Search jobs').clear();
    await lists('Unwanted');
  });

  it('makes an account and a key, limits it, and revokes the key', async () => {
    await go('accounts');
    for (const [button, name] of [
      ['New account', MARKUP],
      ['New key', 'laptop'],
    ]) {
      await press(button);
      await page.getByRole('dialog').getByLabel('Name').fill(name);
      await page.keyboard.press('Enter');
    }
    const newcomer = caller(server.url, await page.getByRole('dialog').getByText(/^rh_/).textContent(), {});
    await page.keyboard.press('Escape');
    await press('Edit limits');
    await page.getByLabel('Stored, in GB').fill('1.5');
    await page.getByLabel('Monthly cap').fill('20');
    await press('Save the limits');
    await sees('of $20.00');
    expect(await newcomer.tool('create_upload', { size: 1.4e9 })).toHaveProperty('uploadUrl');
    await until(async () => (await newcomer.tool('create_upload', { size: 1.6e9 })).error);

    await press('Revoke laptop');
    await press('Revoke the key');
    await sees('Revoked');
    await until(async () => (await newcomer.send('tools/list')).status === 401);
  });

  it('fits a phone on every page', async () => {
    const { id, accountId } = await server.database.job.findFirst({ where: { state: 'failed' } });
    await page.setViewportSize({ width: 340, height: 700 });
    const places = {
      '': 'Storage',
      jobs: 'Unwanted',
      [`jobs/${id}`]: 'full_moon',
      accounts: MARKUP,
      [`accounts/${accountId}`]: 'Last used',
    };
    for (const [place, text] of Object.entries(places)) {
      await go(place);
      await page.getByText(text).last().waitFor();
      expect([place, await page.evaluate('document.documentElement.scrollWidth - innerWidth')]).toEqual([place, 0]);
    }
    await page.setViewportSize({ width: 1280, height: 720 });
  });

  it('opens Bull Board, where emptying a queue leaves no job stuck', async () => {
    await page.getByRole('link', { name: 'Bull Board' }).click();
    await page.getByRole('link', { name: 'encode' }).first().waitFor();
    const put = (path, body = {}) =>
      page.evaluate(
        async ([url, body]) =>
          (await fetch(url, { method: 'PUT', body, headers: { 'content-type': 'application/json' } })).status,
        [`api/queues/quick/${path}`, JSON.stringify(body)],
      );
    expect(await put('concurrency', { concurrency: 1 })).toBe(403);
    expect(await put('pause')).toBe(200);
    const jobId = await start('Emptied', CARD);
    const entries = () =>
      page.evaluate(
        async () =>
          (await (await fetch('api/queues')).json()).queues.find(({ name }) => name === 'quick').counts.prioritized,
      );
    await until(entries);
    expect([await put('empty'), await put('resume')]).toEqual([200, 200]);
    await server.database.job.update({ where: { id: jobId }, data: { checkedAt: new Date(0) } });
    expect(await jobOf(jobId)).toMatchObject({ state: 'succeeded' });
  });

  it('names a dependency that is down, and then signs out', async () => {
    await go('');
    await server.process('valkey').stop();
    await heading('Valkey is down');
    await page.getByRole('region', { name: 'Latest failures' }).getByText(MARKUP).waitFor();
    await press('Sign out');
    await heading('Sign in');
    await page.goto(`${server.origin}/admin/queues`);
    await heading('Sign in');
  });
});
