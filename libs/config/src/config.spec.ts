import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { Config } from './config.js';
import { Settings } from './settings.js';

const REQUIRED = {
  RENDERHALL_SECRET: 's'.repeat(32),
  DATABASE_URL: 'postgres://db/renderhall',
  REDIS_URL: 'redis://valkey',
  S3_ACCESS_KEY_ID: 'id',
  S3_SECRET_ACCESS_KEY: 'secret',
};
const read = (more) => Config.fromEnvironment({ ...REQUIRED, ...more });

it.each([
  ['S3_ENDPOINT', 's3:3900'],
  ['S3_PUBLIC_URL', 'http://localhost:80@s3.example'],
  ['S3_TIMEOUT_SECONDS', '9999999'],
  ['RENDERHALL_PUBLIC_URL', 'https://render.example/?a'],
  ['RENDERHALL_OAUTH_ACCOUNTS', 'a=b='],
  ['RENDERHALL_MAX_FILE_BYTES', '6e12'],
  ['RENDERHALL_RETENTION_DAYS', '1e9'],
  ['DATABASE_URL', 'db:5432'],
])('refuses %s=%s by name, without repeating the value', (name, value) => {
  expect(() => read({ [name]: value })).toThrow(name);
  expect(() => read({ [name]: value })).not.toThrow(value);
});

it('takes a value without the white space around it, so a blank price is no price', () => {
  const config = read({ S3_BUCKET: ' media\r', RENDERHALL_SPEECH_USD: ' ' });
  expect([config.s3.bucket, config.generation.RENDERHALL_SPEECH_USD]).toEqual(['media', undefined]);
});

it('either names a bad setting at the start, or can be read in full', async () => {
  const pieces = ['https://', 'http://', 'localhost', 'a', ':', '/', '?', '@', '=', ',', '*', ' ', '-', '.', '1', 'e9'];
  const value = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((all) => all.join(''));
  const getters = Object.getOwnPropertyNames(Config.prototype);
  await fc.assert(
    fc.property(fc.constantFrom(...Object.keys(Settings.shape)), value, (name, text) => {
      let config;
      try {
        config = read({ RENDERHALL_OAUTH_ISSUER: 'https://id.example', [name]: text });
      } catch (error) {
        return expect(error.message).toMatch(new RegExp(`^Bad settings:[^]* at ${name}$`));
      }
      for (const getter of getters) Reflect.get(config, getter);
      expect(new URL(`${config.api.publicUrl}/mcp`).pathname).toMatch(/\/mcp$/);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
