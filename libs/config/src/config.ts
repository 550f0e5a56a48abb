import { availableParallelism, tmpdir } from 'node:os';
import { z } from 'zod';
import type { GenerationSettings } from './generation-settings.js';
import { Settings } from './settings.js';
import { list } from './values.js';

/** The settings of a server process, checked once at boot. */
export class Config {
  constructor(private readonly settings: Settings) {}

  static fromEnvironment(environment: NodeJS.ProcessEnv = process.env): Config {
    // Compose passes an unset variable as an empty string, and a file's line ending can stay on a value.
    const given = Object.fromEntries(
      Object.entries(environment).map(([name, value]) => [name, value?.trim() || undefined]),
    );
    const parsed = Settings.safeParse(given);
    if (!parsed.success) throw new Error(`Bad settings:\n${z.prettifyError(parsed.error)}`);
    return new Config(parsed.data);
  }

  get logLevel() {
    return this.settings.RENDERHALL_LOG_LEVEL;
  }

  get databaseUrl() {
    return this.settings.DATABASE_URL;
  }

  get redisUrl() {
    return this.settings.REDIS_URL;
  }

  get s3() {
    const { S3_ENDPOINT, S3_REGION, S3_BUCKET, S3_ACCESS_KEY_ID, S3_SECRET_ACCESS_KEY } = this.settings;
    const credentials = { accessKeyId: S3_ACCESS_KEY_ID, secretAccessKey: S3_SECRET_ACCESS_KEY };
    const timeoutMs = this.settings.S3_TIMEOUT_SECONDS * 1000;
    return { endpoint: S3_ENDPOINT, region: S3_REGION, bucket: S3_BUCKET, credentials, timeoutMs };
  }

  get api() {
    const { PORT, RENDERHALL_BIND, RENDERHALL_PUBLIC_URL, RENDERHALL_SECRET, RENDERHALL_API_KEY } = this.settings;
    const publicUrl = RENDERHALL_PUBLIC_URL ?? `http://127.0.0.1:${PORT}`;
    const allowedHosts = list(this.settings.RENDERHALL_ALLOWED_HOSTS);
    return {
      port: PORT,
      bind: RENDERHALL_BIND,
      publicUrl,
      allowedHosts,
      secret: RENDERHALL_SECRET,
      firstKey: RENDERHALL_API_KEY,
      operatorKey: this.settings.RENDERHALL_OPERATOR_KEY,
    };
  }

  get s3PublicUrl() {
    return this.settings.S3_PUBLIC_URL;
  }

  get oauth() {
    const { RENDERHALL_OAUTH_ISSUER: issuer, RENDERHALL_OAUTH_SCOPE: scope } = this.settings;
    if (!issuer) return undefined;
    const { RENDERHALL_OAUTH_AUDIENCE: audience, RENDERHALL_OAUTH_ACCOUNTS: pairs } = this.settings;
    const resource = `${this.api.publicUrl}/mcp`;
    const entries = list(pairs).filter((pair) => pair !== '*');
    // A subject may itself hold an equals sign.
    const accounts = new Map(entries.map((pair) => pair.split(/=(?=[^=]*$)/) as [string, string]));
    return { issuer, resource, audience: audience ?? resource, scope, accounts, admitsAll: list(pairs).includes('*') };
  }

  get privateOrigins() {
    return list(this.settings.RENDERHALL_PRIVATE_ORIGINS).map((url) => new URL(url).origin);
  }

  get worker() {
    const cores = availableParallelism();
    return {
      cores,
      concurrency: this.settings.RENDERHALL_CONCURRENCY ?? cores,
      scratch: this.settings.RENDERHALL_SCRATCH ?? tmpdir(),
      cacheBytes: this.settings.RENDERHALL_CACHE_BYTES,
    };
  }

  get limits() {
    return {
      fileBytes: this.settings.RENDERHALL_MAX_FILE_BYTES,
      inlineBytes: this.settings.RENDERHALL_MAX_INLINE_BYTES,
      files: this.settings.RENDERHALL_MAX_FILES,
      videoPixels: this.settings.RENDERHALL_MAX_VIDEO_PIXELS,
      stillPixels: this.settings.RENDERHALL_MAX_STILL_PIXELS,
      outputSeconds: this.settings.RENDERHALL_MAX_OUTPUT_SECONDS,
      scenes: this.settings.RENDERHALL_MAX_SCENES,
      speechCharacters: this.settings.RENDERHALL_MAX_SPEECH_CHARACTERS,
      variants: this.settings.RENDERHALL_MAX_VARIANTS,
    };
  }

  /** For an account that has none of its own. */
  get accountLimits() {
    return {
      maxStoredBytes: this.settings.RENDERHALL_MAX_STORED_BYTES ?? null,
      maxWaitingJobs: this.settings.RENDERHALL_MAX_WAITING_JOBS,
      maxRequestsPerMinute: this.settings.RENDERHALL_MAX_REQUESTS_PER_MINUTE,
    };
  }

  get generation(): GenerationSettings {
    return this.settings;
  }

  get retentionDays() {
    return this.settings.RENDERHALL_RETENTION_DAYS;
  }
}
