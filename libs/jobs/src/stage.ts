import { newId, type Prisma, type Transaction } from '@renderhall/database';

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

const LOWEST_PRIORITY = 2 ** 21 - 1;

/**
 * Writes a stage's steps. A step's priority is its rank in its account's backlog, so a new account's first step
 * goes ahead of all that another has piled up.
 */
export async function insertStage(
  tx: Transaction,
  job: { id: string; accountId: string; rootStepId: string },
  { root, children }: Stage,
): Promise<void> {
  const { id: jobId, accountId, rootStepId } = job;
  const backlog = await tx.step.count({ where: { accountId, state: 'waiting', queue: root.queue } });
  const row = (step: NewStep, rank: number) => ({
    ...step,
    jobId,
    accountId,
    priority: Math.min(backlog + rank + 1, LOWEST_PRIORITY),
  });
  await tx.step.createMany({
    data: [
      { ...row(root, 0), id: rootStepId },
      ...children.map((step, rank) => ({ ...row(step, rank), id: newId('stp'), parentId: rootStepId })),
    ],
  });
}
