-- CreateTable
CREATE TABLE "Card" (
    "accountId" BIGINT NOT NULL,
    "repositoryId" BIGINT NOT NULL,
    "number" INTEGER NOT NULL,
    "open" BOOLEAN NOT NULL,
    "updatedAt" DOUBLE PRECISION NOT NULL,
    "head" TEXT,
    "face" TEXT,
    "lists" TEXT,
    "reading" TEXT,
    "conflicts" BOOLEAN,
    "runs" TEXT NOT NULL DEFAULT '',
    "reviews" TEXT NOT NULL DEFAULT '',

    CONSTRAINT "Card_pkey" PRIMARY KEY ("repositoryId","number")
);

-- CreateIndex
CREATE INDEX "Card_repositoryId_head_idx" ON "Card"("repositoryId", "head");
