-- DropIndex
DROP INDEX "Use_accountId_protocolId_idx";

-- CreateIndex
CREATE INDEX "LedgerEntry_accountId_kind_seq_idx" ON "LedgerEntry"("accountId", "kind", "seq");

-- CreateIndex
CREATE INDEX "LedgerEntry_accountId_subject_seq_idx" ON "LedgerEntry"("accountId", "subject", "seq");

-- CreateIndex
CREATE INDEX "Use_accountId_protocolId_mergedAt_idx" ON "Use"("accountId", "protocolId", "mergedAt");

-- Has the uses summed for the first time.
UPDATE "Course" SET tallied = false;
