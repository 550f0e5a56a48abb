-- AlterTable
ALTER TABLE "Job" ADD COLUMN     "isRestored" BOOLEAN NOT NULL DEFAULT false;
