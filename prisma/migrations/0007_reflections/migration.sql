-- CreateTable
CREATE TABLE "Reflection" (
    "accountId" BIGINT NOT NULL,
    "memberId" BIGINT NOT NULL,
    "number" INTEGER NOT NULL,
    "data" TEXT NOT NULL,

    CONSTRAINT "Reflection_pkey" PRIMARY KEY ("accountId","memberId","number")
);
