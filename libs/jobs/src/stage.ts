import { newId, Prisma, type Transaction } from '@renderhall/database';

/** Probing and planning have a queue of their own, so that they never wait behind an encode, a download or a provider. */
export const QUEUES = ['quick', 'encode', 'import', 'provider'] as const;
export type QueueName = (typeof QUEUES)[number];

export type NewStep = {
  kind: string;
  queue: QueueName;
  spec: Prisma.InputJsonValue;
  /** Estimated CPU seconds. */
  work: number;
};

/** Steps that run side by side, and the root step that runs when they have ended. */
export type Stage = {
  root: NewStep;
  children: NewStep[];
  /** A guess at the work of the stages after this one, so that progress does not run to its end and fall back. */
  laterWork?: number;
};

/** In SQL, of a row named `step`: whether it may run as far as its children go. */
export const HAS_NO_CHILD_LEFT = Prisma.sql`(step."parentId" IS NOT NULL OR NOT EXISTS (
  SELECT FROM "Step" WHERE "jobId" = step."jobId" AND "parentId" = step.id AND state <> 'done'))`;

const LOWEST_PRIORITY = 2 ** 21 - 1;

/**
 * Writes a stage's steps. A step's priority is its rank in its account's backlog in its own queue, so a new
 * account's first step goes ahead of all that another has piled up.
 */
export async function insertStage(
  tx: Transaction,
  job: { id: string; accountId: string; rootStepId: string },
  { root, children }: Stage,
): Promise<void> {
  const { id: jobId, accountId, rootStepId } = job;
  const waiting = await tx.step.groupBy({ by: ['queue'], where: { accountId, state: 'waiting' }, _count: true });
  const backlogs = new Map(waiting.map(({ queue, _count }) => [queue, _count]));
  const row = (step: NewStep) => {
    const rank = (backlogs.get(step.queue) ?? 0) + 1;
    // The root runs after its children, so it takes no place ahead of them.
    if (step !== root) backlogs.set(step.queue, rank);
    return { ...step, jobId, accountId, priority: Math.min(rank, LOWEST_PRIORITY) };
  };
  await tx.step.createMany({
    data: [
      { ...row(root), id: rootStepId },
      ...children.map((step) => ({ ...row(step), id: newId('stp'), parentId: rootStepId })),
    ],
  });
}
