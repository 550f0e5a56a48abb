// What the operator API answers. apps/web shares these types, so this file imports nothing. Times are ISO 8601.

export type JobState = 'queued' | 'running' | 'succeeded' | 'failed' | 'cancelled';
export type Named = { id: string; name: string };
export type Coded = { code: string; message: string };
export type Page<Row> = { rows: Row[]; nextCursor?: string };
export type Frames = { framesEncoded?: number; framesCopied?: number; framesCached?: number };

export type Output = {
  assetId: string;
  name: string;
  mimeType: string;
  size: number;
  kind?: string;
  duration?: number;
  width?: number;
  height?: number;
  loudness?: number;
  url?: string;
};

/** A job as its own account sees it. */
export type Job = {
  jobId: string;
  tool: string;
  label?: string;
  state: JobState;
  progress: number;
  stage: string;
  etaSeconds?: number;
  createdAt: string;
  finishedAt?: string;
  outputs: Output[];
  warnings: Coded[];
  stats?: Frames;
  costUsd?: number;
  error?: Coded;
};

/** `title` is the label, or else the name of one of its files. */
export type JobRow = Omit<Job, 'outputs'> & { title: string; account: Named };
export type JobList = Page<JobRow> & { counts?: Partial<Record<JobState, number>> };

export type Step = {
  id: string;
  kind: string;
  state: 'running' | 'done' | 'failed' | 'stopped';
  worker: string;
  attempts: number;
  startedAt: string;
  /** For a running step, the time of the answer. */
  endedAt: string;
  stats?: Frames;
};

export type JobDetail = JobRow & {
  outputs: Output[];
  sources: (Named & { size: number })[];
  /** What lay behind `error`, or else behind the latest failed attempt at a step. Only the operator is told. */
  cause?: string;
  retryOf?: string;
  retriedAs?: string;
  webhook?: { origin: string; attempts: number; state: 'due' | 'delivered' | 'given up'; problem?: string };
  /** The steps that have begun, oldest first. */
  steps: Step[];
  stepsWaiting: number;
};

export type Queue = { name: string; waiting: number; running: number; oldestWaitSeconds: number; isPaused?: boolean };

export type Worker = {
  name: string;
  slots: number;
  freeBytes: number;
  totalBytes: number;
  startedAt: string;
  isDraining: boolean;
  steps: { id: string; kind: string; progress: number; jobId: string; title: string }[];
};

export type Period = 'hour' | 'day' | 'week';
export type Bucket = { start: string; succeeded: number; failed: number; cancelled: number };

export type History = {
  bucketSeconds: number;
  buckets: Bucket[];
  frames: Required<Frames>;
};

export type Activity = {
  queues: Queue[];
  workers: Worker[];
  jobs: { running: number; queued: number };
  lastHour: { succeeded: number; failed: number };
  unfinished: JobRow[];
  failures: JobRow[];
};

export type Usage = {
  storage: { assets: number; assetBytes: number; stagingBytes: number; cacheBytes: number; cacheLimitBytes: number };
  /** This calendar month, in UTC, dearest first. */
  spend: { usd: number; models: { model: string; usd: number }[] };
};

export type Limits = {
  maxStoredBytes: number | null;
  maxWaitingJobs: number | null;
  maxRequestsPerMinute: number | null;
};

export type Account = Named & {
  /** Those that apply, where null is none. */
  limits: Limits;
  /** Null leaves one to the server's setting. */
  ownLimits: Limits & { monthlyCapUsd: number };
  usage: { storedBytes: number; waitingJobs: number; spentUsd: number };
};
export type Key = Named & { createdAt: string; usedAt?: string; revokedAt?: string };
export type AccountDetail = Account & { keys: Key[] };
