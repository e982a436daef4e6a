-- CreateTable
CREATE TABLE "Episode" (
    "accountId" BIGINT NOT NULL,
    "number" INTEGER NOT NULL,
    "repositoryId" BIGINT NOT NULL,
    "kind" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "data" TEXT NOT NULL,

    CONSTRAINT "Episode_pkey" PRIMARY KEY ("accountId","number")
);

-- CreateTable
CREATE TABLE "Course" (
    "accountId" BIGINT NOT NULL,
    "repositoryId" BIGINT NOT NULL,
    "number" INTEGER NOT NULL,
    "authorId" BIGINT NOT NULL,
    "rulings" TEXT NOT NULL,
    "tallied" BOOLEAN NOT NULL,

    CONSTRAINT "Course_pkey" PRIMARY KEY ("repositoryId","number")
);

-- CreateTable
CREATE TABLE "Use" (
    "accountId" BIGINT NOT NULL,
    "repositoryId" BIGINT NOT NULL,
    "number" INTEGER NOT NULL,
    "protocolId" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "authorId" BIGINT NOT NULL,
    "lastAt" DOUBLE PRECISION NOT NULL,
    "open" BOOLEAN NOT NULL,
    "mergedAt" DOUBLE PRECISION,
    "holds" INTEGER NOT NULL,
    "followed" INTEGER NOT NULL,
    "waived" BOOLEAN NOT NULL,
    "bypassed" BOOLEAN NOT NULL,
    "mended" BOOLEAN NOT NULL,
    "aloneMs" DOUBLE PRECISION NOT NULL,
    "aloneSince" DOUBLE PRECISION,

    CONSTRAINT "Use_pkey" PRIMARY KEY ("repositoryId","number","protocolId","version")
);

-- CreateTable
CREATE TABLE "Memo" (
    "accountId" BIGINT NOT NULL,
    "key" TEXT NOT NULL,
    "data" TEXT NOT NULL,

    CONSTRAINT "Memo_pkey" PRIMARY KEY ("accountId","key")
);

-- CreateIndex
CREATE INDEX "Episode_accountId_at_idx" ON "Episode"("accountId", "at");

-- CreateIndex
CREATE UNIQUE INDEX "Episode_repositoryId_kind_key_key" ON "Episode"("repositoryId", "kind", "key");

-- CreateIndex
CREATE INDEX "Course_accountId_tallied_idx" ON "Course"("accountId", "tallied");

-- CreateIndex
CREATE INDEX "Use_accountId_protocolId_idx" ON "Use"("accountId", "protocolId");

-- CreateIndex
CREATE INDEX "Pull_repositoryId_mergedAt_idx" ON "Pull"("repositoryId", "mergedAt");
