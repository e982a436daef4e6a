-- CreateTable
CREATE TABLE "Account" (
    "id" BIGINT NOT NULL,
    "login" TEXT NOT NULL,
    "personal" BOOLEAN NOT NULL,
    "installationId" BIGINT NOT NULL,
    "status" TEXT NOT NULL DEFAULT 'active',
    "constitution" TEXT,
    "behind" TEXT,
    "edition" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "Account_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Repository" (
    "id" BIGINT NOT NULL,
    "accountId" BIGINT NOT NULL,
    "nodeId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "formerNames" TEXT NOT NULL DEFAULT '[]',
    "private" BOOLEAN NOT NULL,
    "defaultBranch" TEXT NOT NULL,
    "present" BOOLEAN NOT NULL DEFAULT true,
    "rulesetsRemoved" BOOLEAN NOT NULL DEFAULT false,
    "rulesets" TEXT,
    "issuesSeen" TEXT,

    CONSTRAINT "Repository_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Act" (
    "accountId" BIGINT NOT NULL,
    "protocolId" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "protocol" TEXT,
    "hash" TEXT,
    "origin" TEXT NOT NULL,

    CONSTRAINT "Act_pkey" PRIMARY KEY ("accountId","protocolId","version")
);

-- CreateTable
CREATE TABLE "Pull" (
    "accountId" BIGINT NOT NULL,
    "repositoryId" BIGINT NOT NULL,
    "number" INTEGER NOT NULL,
    "head" TEXT NOT NULL,
    "base" TEXT NOT NULL,
    "branch" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "autoMerge" BOOLEAN NOT NULL DEFAULT false,
    "fingerprint" TEXT,
    "snapshot" TEXT,
    "verdict" TEXT,
    "people" TEXT NOT NULL DEFAULT '[]',
    "mergedAt" TIMESTAMPTZ(3),
    "mergeCommit" TEXT,

    CONSTRAINT "Pull_pkey" PRIMARY KEY ("repositoryId","number")
);

-- CreateTable
CREATE TABLE "Gate" (
    "accountId" BIGINT NOT NULL,
    "repositoryId" BIGINT NOT NULL,
    "head" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "writtenAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Gate_pkey" PRIMARY KEY ("repositoryId","head","name")
);

-- CreateTable
CREATE TABLE "Fact" (
    "accountId" BIGINT NOT NULL,
    "repositoryId" BIGINT NOT NULL,
    "subject" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "data" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "expiresAt" TIMESTAMPTZ(3),

    CONSTRAINT "Fact_pkey" PRIMARY KEY ("repositoryId","subject","key")
);

-- CreateTable
CREATE TABLE "Content" (
    "accountId" BIGINT NOT NULL,
    "repositoryId" BIGINT NOT NULL,
    "key" TEXT NOT NULL,
    "data" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Content_pkey" PRIMARY KEY ("repositoryId","key")
);

-- CreateTable
CREATE TABLE "Proposal" (
    "accountId" BIGINT NOT NULL,
    "repositoryId" BIGINT NOT NULL,
    "number" INTEGER NOT NULL,
    "state" TEXT NOT NULL,
    "protocolId" TEXT,
    "record" TEXT NOT NULL,

    CONSTRAINT "Proposal_pkey" PRIMARY KEY ("repositoryId","number")
);

-- CreateTable
CREATE TABLE "LedgerEntry" (
    "accountId" BIGINT NOT NULL,
    "seq" INTEGER NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "kind" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "repositoryId" BIGINT,
    "actor" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "data" TEXT NOT NULL,
    "previous" TEXT NOT NULL,
    "hash" TEXT NOT NULL,

    CONSTRAINT "LedgerEntry_pkey" PRIMARY KEY ("accountId","seq")
);

-- CreateTable
CREATE TABLE "Delivery" (
    "guid" TEXT NOT NULL,
    "accountId" BIGINT,
    "event" TEXT NOT NULL,
    "receivedAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Delivery_pkey" PRIMARY KEY ("guid")
);

-- CreateTable
CREATE TABLE "Timer" (
    "key" TEXT NOT NULL,
    "job" TEXT NOT NULL,
    "dueAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Timer_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "Backlog" (
    "key" TEXT NOT NULL,
    "accountId" BIGINT NOT NULL,
    "rank" INTEGER NOT NULL,

    CONSTRAINT "Backlog_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "Bucket" (
    "key" TEXT NOT NULL,
    "fullAt" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Bucket_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "Cursor" (
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "Cursor_pkey" PRIMARY KEY ("key")
);

-- CreateIndex
CREATE INDEX "Repository_accountId_idx" ON "Repository"("accountId");

-- CreateIndex
CREATE INDEX "Pull_repositoryId_head_idx" ON "Pull"("repositoryId", "head");

-- CreateIndex
CREATE INDEX "Pull_accountId_state_idx" ON "Pull"("accountId", "state");

-- CreateIndex
CREATE INDEX "Fact_expiresAt_idx" ON "Fact"("expiresAt");

-- CreateIndex
CREATE INDEX "Content_at_idx" ON "Content"("at");

-- CreateIndex
CREATE INDEX "Proposal_accountId_state_idx" ON "Proposal"("accountId", "state");

-- CreateIndex
CREATE UNIQUE INDEX "LedgerEntry_accountId_key_key" ON "LedgerEntry"("accountId", "key");

-- CreateIndex
CREATE INDEX "Delivery_receivedAt_idx" ON "Delivery"("receivedAt");

-- CreateIndex
CREATE INDEX "Timer_dueAt_idx" ON "Timer"("dueAt");

-- CreateIndex
CREATE INDEX "Backlog_accountId_rank_idx" ON "Backlog"("accountId", "rank");
