-- CreateIndex
CREATE INDEX "LedgerEntry_accountId_actor_seq_idx" ON "LedgerEntry"("accountId", "actor", "seq");
