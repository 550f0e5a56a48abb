-- CreateEnum
CREATE TYPE "ChargeState" AS ENUM ('sending', 'accepted', 'settled');

-- AlterTable
ALTER TABLE "Account" ADD COLUMN     "maxRequestsPerMinute" INTEGER,
ADD COLUMN     "maxStoredBytes" BIGINT,
ADD COLUMN     "maxWaitingJobs" INTEGER,
ADD COLUMN     "monthlyCapUsd" DECIMAL(14,6) NOT NULL DEFAULT 0,
ADD COLUMN     "webhookSecret" TEXT;

-- AlterTable
ALTER TABLE "ApiKey" ADD COLUMN     "usedAt" TIMESTAMPTZ;

-- AlterTable
ALTER TABLE "Upload" ADD COLUMN     "heldBytes" BIGINT NOT NULL DEFAULT 0;

-- AlterTable
ALTER TABLE "Asset" ADD COLUMN     "provenance" JSONB;

-- AlterTable
ALTER TABLE "Job" ADD COLUMN     "cause" TEXT,
ADD COLUMN     "costUsd" DECIMAL(14,6) NOT NULL DEFAULT 0,
ADD COLUMN     "maxCostUsd" DECIMAL(14,6),
ADD COLUMN     "reservedUsd" DECIMAL(14,6) NOT NULL DEFAULT 0,
ADD COLUMN     "retryOf" TEXT,
ADD COLUMN     "webhookUrl" TEXT;

-- AlterTable
ALTER TABLE "Step" ADD COLUMN     "cause" TEXT,
ADD COLUMN     "dueAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,
ADD COLUMN     "stats" JSONB;

-- AlterTable
ALTER TABLE "CacheEntry" ADD COLUMN     "isPaid" BOOLEAN NOT NULL DEFAULT false;

-- CreateTable
CREATE TABLE "OperatorSession" (
    "id" TEXT NOT NULL,
    "expiresAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "OperatorSession_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Webhook" (
    "jobId" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "dueAt" TIMESTAMPTZ DEFAULT CURRENT_TIMESTAMP,
    "deliveredAt" TIMESTAMPTZ,
    "problem" TEXT,

    CONSTRAINT "Webhook_pkey" PRIMARY KEY ("jobId")
);

-- CreateTable
CREATE TABLE "Worker" (
    "name" TEXT NOT NULL,
    "cores" INTEGER NOT NULL,
    "slots" INTEGER NOT NULL,
    "freeBytes" BIGINT NOT NULL,
    "totalBytes" BIGINT NOT NULL,
    "isDraining" BOOLEAN NOT NULL DEFAULT false,
    "startedAt" TIMESTAMPTZ NOT NULL,
    "seenAt" TIMESTAMPTZ NOT NULL,

    CONSTRAINT "Worker_pkey" PRIMARY KEY ("name")
);

-- CreateTable
CREATE TABLE "Charge" (
    "id" TEXT NOT NULL,
    "accountId" TEXT NOT NULL,
    "jobId" TEXT,
    "subject" TEXT NOT NULL,
    "model" TEXT NOT NULL,
    "usd" DECIMAL(14,6) NOT NULL,
    "state" "ChargeState" NOT NULL DEFAULT 'sending',
    "handle" JSONB,
    "createdAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Charge_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "BucketMark" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "key" TEXT NOT NULL,
    "markedAt" TIMESTAMPTZ NOT NULL,
    "others" TEXT[],
    "ownSince" TIMESTAMPTZ NOT NULL,
    "sweptAt" TIMESTAMPTZ NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "BucketMark_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "Webhook_dueAt_idx" ON "Webhook"("dueAt");

-- CreateIndex
CREATE INDEX "Charge_accountId_createdAt_idx" ON "Charge"("accountId", "createdAt");

-- CreateIndex
CREATE INDEX "Charge_state_idx" ON "Charge"("state");

-- CreateIndex
CREATE UNIQUE INDEX "Charge_jobId_subject_key" ON "Charge"("jobId", "subject");

-- CreateIndex
CREATE INDEX "Upload_accountId_idx" ON "Upload"("accountId");

-- CreateIndex
CREATE INDEX "Job_createdAt_id_idx" ON "Job"("createdAt", "id");

-- CreateIndex
CREATE INDEX "Job_state_createdAt_id_idx" ON "Job"("state", "createdAt", "id");

-- CreateIndex
CREATE INDEX "Job_finishedAt_idx" ON "Job"("finishedAt");

-- CreateIndex
CREATE INDEX "Job_retryOf_idx" ON "Job"("retryOf");

-- CreateIndex
CREATE INDEX "Step_state_queue_idx" ON "Step"("state", "queue");

-- AddForeignKey
ALTER TABLE "Webhook" ADD CONSTRAINT "Webhook_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "Job"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Charge" ADD CONSTRAINT "Charge_accountId_fkey" FOREIGN KEY ("accountId") REFERENCES "Account"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Charge" ADD CONSTRAINT "Charge_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "Job"("id") ON DELETE SET NULL ON UPDATE CASCADE;
