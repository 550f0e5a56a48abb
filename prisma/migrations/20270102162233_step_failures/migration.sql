-- DropIndex
DROP INDEX "Step_accountId_state_queue_idx";

-- AlterTable
ALTER TABLE "Step" ADD COLUMN     "failures" TEXT[] DEFAULT ARRAY[]::TEXT[];

-- CreateIndex
CREATE INDEX "Step_accountId_state_queue_dueAt_idx" ON "Step"("accountId", "state", "queue", "dueAt");
