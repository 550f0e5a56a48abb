import { spawnSync } from 'node:child_process';
import { describe, it } from '@jest/globals';
import { chromium } from 'playwright-core';

const executablePath = spawnSync('which', ['chromium'], { encoding: 'utf8' }).stdout?.trim();

// conda-forge has no Chromium, so `npm test` cannot install it. CI does, and there its absence is a failure.
const isSkipped = !executablePath && !process.env.CI;
export const itInChromium = isSkipped ? it.skip : it;
export const describeInChromium = isSkipped ? describe.skip : describe;

export const launchChromium = () => chromium.launch({ executablePath });
