import { z } from 'zod';
import { GenerationSettings } from './generation-settings.js';
import { baseUrl, count, httpUrl, list, secret, secureUrl } from './values.js';

const Api = z.object({
  PORT: count.max(65535).default(7420).describe('The port of the API.'),
  RENDERHALL_BIND: z.string().default('127.0.0.1').describe('The address that the API listens on.'),
  RENDERHALL_PUBLIC_URL: baseUrl.optional().describe('The base of every link. Default: `http://127.0.0.1:PORT`.'),
  RENDERHALL_ALLOWED_HOSTS: z
    .string()
    .default('')
    .describe(
      'Host names, with commas between, that `Host` and `Origin` may have besides the public URL’s and loopback.',
    ),
  RENDERHALL_SECRET: secret.min(32).describe('Signs links and request states. The same on every replica.'),
  RENDERHALL_API_KEY: secret.optional().describe('The first account’s key. The local stack and compose generate one.'),
  RENDERHALL_OPERATOR_KEY: secret
    .min(8)
    .optional()
    .describe('Opens `/admin` and `/metrics`. At least 8 characters. The local stack and compose generate one.'),
  RENDERHALL_OAUTH_ISSUER: secureUrl.optional().describe('Also accept access tokens from this OAuth issuer.'),
  RENDERHALL_OAUTH_AUDIENCE: z.string().optional().describe('The `aud` of a token. Default: the MCP address.'),
  RENDERHALL_OAUTH_SCOPE: z
    .string()
    .regex(/^[!#-[\]-~]+$/, 'Give one scope.')
    .optional()
    .describe('A scope that every token must have.'),
  RENDERHALL_OAUTH_ACCOUNTS: z
    .string()
    .refine((text) => list(text).every((pair) => /.=[^=]+$|^\*$/.test(pair)), 'Write each as SUBJECT=ACCOUNT, or *.')
    .default('')
    .describe(
      'Who may sign in, as `SUBJECT=ACCOUNT` with commas between. `*` gives every other subject an account of its own.',
    ),
  RENDERHALL_PRIVATE_ORIGINS: z
    .string()
    .refine((text) => list(text).every((url) => /^https?:/.test(URL.parse(url)?.origin ?? '')), 'Write each as a URL.')
    .default('')
    .describe(
      'Origins, with commas between, that imports and webhooks may reach although they are private or plain http.',
    ),
  RENDERHALL_LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info').describe('The log level.'),
});

const Servers = z.object({
  DATABASE_URL: z.url({ protocol: /^postgres(ql)?$/ }).describe('Postgres.'),
  REDIS_URL: z.url({ protocol: /^rediss?$/ }).describe('Valkey or Redis.'),
  S3_ENDPOINT: httpUrl.optional().describe('The S3 server. Leave it unset for AWS.'),
  S3_PUBLIC_URL: secureUrl
    .optional()
    .describe('The S3 server as clients reach it. Their transfers then bypass the API.'),
  S3_REGION: z.string().default('us-east-1').describe('The bucket’s region.'),
  S3_BUCKET: z.string().default('renderhall').describe('The bucket, which must exist.'),
  S3_ACCESS_KEY_ID: z.string().describe('The S3 key.'),
  S3_SECRET_ACCESS_KEY: z.string().describe('The S3 key’s secret.'),
  S3_TIMEOUT_SECONDS: count.max(3600).default(30).describe('How long a connection to S3 may be silent.'),
});

const Workers = z.object({
  RENDERHALL_SCRATCH: z
    .string()
    .optional()
    .describe(
      'Where a worker keeps files in progress, and the API the parts of slow uploads. Default: the temp folder.',
    ),
  RENDERHALL_CONCURRENCY: count.optional().describe('Encodes at once on one worker. Default: one a core.'),
  RENDERHALL_CACHE_BYTES: count.default(50e9).describe('How much finished work the bucket keeps for re-edits.'),
  RENDERHALL_RETENTION_DAYS: z.coerce
    .number()
    .positive()
    .max(36_500)
    .optional()
    .describe('Deletes sources and outputs this long after their last use. Default: they are kept.'),
});

const Limits = z.object({
  RENDERHALL_MAX_FILE_BYTES: count.max(5e12).default(100e9).describe('The largest file. S3 takes up to 5 TB.'),
  RENDERHALL_MAX_INLINE_BYTES: count.default(1024 ** 2).describe('Inline file data in one call.'),
  RENDERHALL_MAX_FILES: count.default(100).describe('Files in one call.'),
  RENDERHALL_MAX_VIDEO_PIXELS: count.default(8192 * 4320).describe('Pixels in a video frame, in or out (8K).'),
  RENDERHALL_MAX_STILL_PIXELS: count.default(201e6).describe('Pixels in a still.'),
  RENDERHALL_MAX_OUTPUT_SECONDS: count.default(24 * 3600).describe('The longest output.'),
  RENDERHALL_MAX_SCENES: count.default(2000).describe('Scenes in a timeline.'),
  RENDERHALL_MAX_WAITING_JOBS: count.default(10_000).describe('Unfinished jobs of one account.'),
  RENDERHALL_MAX_STORED_BYTES: count.optional().describe('The assets of one account. Default: no limit.'),
  RENDERHALL_MAX_REQUESTS_PER_MINUTE: count
    .default(600_000)
    .describe('MCP requests of one account, on each API replica.'),
});

/** By their headings in docs/settings.md, which is generated from the descriptions. */
export const SECTIONS = {
  'The service': Api,
  'Postgres, Valkey and S3': Servers,
  Workers,
  Limits,
  'Speech, models and credentials': GenerationSettings,
};

/** Every setting of the API and the worker. */
export const Settings = z.object({
  ...Api.shape,
  ...Servers.shape,
  ...Workers.shape,
  ...Limits.shape,
  ...GenerationSettings.shape,
});
export type Settings = z.infer<typeof Settings>;
