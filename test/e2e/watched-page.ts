import { expect } from '@jest/globals';

/** A page that records its script errors, its breaches of its CSP and its requests to anywhere but `origins`. */
export async function watchedPage(browser, origins, options = {}) {
  const page = await browser.newPage({ locale: 'en-US', ...options });
  const complaints = [];
  page.on('pageerror', (error) => complaints.push(error));
  page.on('dialog', (dialog) => (complaints.push(dialog.message()), dialog.dismiss()));
  page.on('console', (line) => /Content.Security.Policy/.test(line.text()) && complaints.push(line.text()));
  page.on('request', (request) => {
    if (![...origins, 'data:'].some((origin) => request.url().startsWith(origin))) complaints.push(request.url());
  });
  return { page, expectQuiet: () => expect(complaints.splice(0)).toEqual([]) };
}

/** Plays a video for a moment, and gives its size and length. */
export function play(video) {
  return video.evaluate(async (element) => {
    element.muted = true;
    await element.play();
    while (element.currentTime < 0.2) await new Promise((resolve) => element.addEventListener('timeupdate', resolve));
    element.pause();
    return { width: element.videoWidth, height: element.videoHeight, seconds: Math.round(element.duration) };
  });
}

export const MARKUP = '<img src=x onerror=alert(1)> & "co"';
