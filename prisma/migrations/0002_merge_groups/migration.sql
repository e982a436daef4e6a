-- CreateTable
CREATE TABLE "MergeGroup" (
    "accountId" BIGINT NOT NULL,
    "repositoryId" BIGINT NOT NULL,
    "head" TEXT NOT NULL,
    "parent" TEXT NOT NULL,
    "base" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "pullHead" TEXT NOT NULL,
    "queued" BOOLEAN NOT NULL,
    "seenAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "MergeGroup_pkey" PRIMARY KEY ("repositoryId","head")
);

-- CreateIndex
CREATE INDEX "MergeGroup_repositoryId_queued_idx" ON "MergeGroup"("repositoryId", "queued");
