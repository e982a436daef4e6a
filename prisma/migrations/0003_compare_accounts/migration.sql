-- AlterTable
ALTER TABLE "Account" ADD COLUMN     "compared" BOOLEAN NOT NULL DEFAULT false;
