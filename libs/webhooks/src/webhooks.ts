import { Injectable, Logger, Module } from '@nestjs/common';
import { Accounts, AccountsModule } from '@renderhall/accounts';
import { AssetsModule, Links } from '@renderhall/assets';
import { Config } from '@renderhall/config';
import { Database, DatabaseModule } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { JobsModule, JobStore } from '@renderhall/jobs';
import { guardedFetch, networkFault } from '@renderhall/outbound';
import { Webhook } from 'standardwebhooks';
import { messageFor } from './message.js';

/** After each failed attempt. They come to about two days. */
const WAIT_SECONDS = [2, 10, 60, 300, 1800, 2 * 3600, 6 * 3600, 12 * 3600, 24 * 3600];
const ANSWER_MS = 15_000;
/** An attempt whose worker dies is made again after this. */
const LEASE_MS = 60_000;
const AT_ONCE = 128;
const BATCH_PER_ACCOUNT = 16;
const GONE = 410;

type Due = { jobId: string; accountId: string; url: string; attempts: number };
type Refusal = { problem: string; isFinal?: boolean };

/** Sends what is in the outbox, at least once. A row exists only once its job has ended, so its files are whole. */
@Injectable()
export class Webhooks {
  private readonly log = new Logger(Webhooks.name);
  private readonly sending = new Set<Due>();

  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly accounts: Accounts,
    private readonly jobs: JobStore,
    private readonly links: Links,
  ) {}

  /** Starts the attempts that are due, and waits for none, so one account's slow receiver delays no other's. */
  async sendDue(signal: AbortSignal): Promise<void> {
    const busy = [...Map.groupBy(this.sending, ({ accountId }) => accountId)]
      .filter(([, sending]) => sending.length >= BATCH_PER_ACCOUNT)
      .map(([accountId]) => accountId);
    const taken = await this.db.$queryRaw<Due[]>`
      UPDATE "Webhook" hook SET attempts = attempts + 1, "dueAt" = now() + ${LEASE_MS} * interval '1 millisecond'
      FROM "Job" job WHERE job.id = hook."jobId" AND hook."jobId" IN (
        SELECT "jobId" FROM "Webhook" JOIN (
          SELECT "jobId", row_number() OVER (PARTITION BY "accountId" ORDER BY "dueAt") AS place
          FROM "Webhook" JOIN "Job" ON id = "jobId" WHERE "dueAt" <= now() AND "accountId" <> ALL(${busy}::text[])
        ) due USING ("jobId")
        WHERE "dueAt" <= now() AND place <= ${BATCH_PER_ACCOUNT}
        ORDER BY place LIMIT ${AT_ONCE - this.sending.size} FOR UPDATE OF "Webhook" SKIP LOCKED)
      RETURNING hook."jobId", job."accountId", job."webhookUrl" AS url, attempts`;
    for (const due of taken) {
      this.sending.add(due);
      void this.attempt(due, signal)
        .catch((err: unknown) => signal.aborted || this.log.error({ err, jobId: due.jobId }, 'webhook not attempted'))
        .finally(() => this.sending.delete(due));
    }
  }

  private async attempt(due: Due, signal: AbortSignal): Promise<void> {
    const { jobId, accountId, attempts } = due;
    const refusal = await this.post(due, signal);
    const waitSeconds = refusal && !refusal.isFinal && WAIT_SECONDS[attempts - 1];
    const dueAt = waitSeconds ? new Date(Date.now() + waitSeconds * 1000) : null;
    const outcome = refusal ? { problem: refusal.problem } : { problem: null, deliveredAt: new Date() };
    await this.db.webhook.updateMany({ where: { jobId, attempts }, data: { ...outcome, dueAt } });
    if (refusal) this.log.warn({ jobId, accountId, attempts, ...outcome, dueAt }, 'webhook failed');
    else this.log.log({ jobId, accountId, attempts }, 'webhook delivered');
  }

  private async post({ jobId, accountId, url }: Due, signal: AbortSignal): Promise<Refusal | undefined> {
    const body = messageFor((await this.jobs.get(accountId, jobId))!, this.links);
    const [id, now] = [jobId.replace('job_', 'msg_'), new Date()];
    const headers = {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': new Webhook(await this.accounts.webhookSecret(accountId)).sign(id, now, body),
    };
    const deadline = AbortSignal.timeout(ANSWER_MS);
    try {
      const init = { method: 'POST', headers, body, signal: AbortSignal.any([signal, deadline]) };
      const response = await guardedFetch('webhookUrl', URL.parse(url), this.config.privateOrigins, init);
      await response.body?.cancel().catch(() => {});
      const { ok, status } = response;
      return ok ? undefined : { problem: `the receiver answered HTTP ${status}.`, isFinal: status === GONE };
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof AppError) return { problem: error.message, isFinal: true };
      return deadline.aborted ? { problem: `there was no answer in ${ANSWER_MS / 1000} s.` } : networkFault(error);
    }
  }
}

@Module({
  imports: [AccountsModule, AssetsModule, DatabaseModule, JobsModule],
  providers: [Webhooks],
  exports: [Webhooks],
})
export class WebhooksModule {}
