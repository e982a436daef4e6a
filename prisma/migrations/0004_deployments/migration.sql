-- CreateTable
CREATE TABLE "Deployment" (
    "accountId" BIGINT NOT NULL,
    "repositoryId" BIGINT NOT NULL,
    "run" BIGINT NOT NULL,
    "attempt" INTEGER NOT NULL,
    "environment" TEXT NOT NULL,
    "sha" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "record" TEXT NOT NULL,

    CONSTRAINT "Deployment_pkey" PRIMARY KEY ("repositoryId","run","attempt","environment")
);

-- CreateTable
CREATE TABLE "Protection" (
    "accountId" BIGINT NOT NULL,
    "repositoryId" BIGINT NOT NULL,
    "record" TEXT NOT NULL,

    CONSTRAINT "Protection_pkey" PRIMARY KEY ("repositoryId")
);

-- CreateIndex
CREATE INDEX "Deployment_repositoryId_state_idx" ON "Deployment"("repositoryId", "state");
