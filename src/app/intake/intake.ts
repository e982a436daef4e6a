import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { addNotes, saveCards } from "../../store/cards.js";
import { addFacts } from "../../store/facts.js";
import { addToInbox } from "../../store/inbox.js";
import { notePulls } from "../../store/pulls.js";
import type { Account } from "../accounts.js";
import type { Runtime } from "../scope.js";
import { jobFor } from "../subjects.js";
import { ACCOUNT_ROUTES, installationJob } from "./accounts.js";
import { CARD_ROUTES } from "./cards.js";
import { CHECK_ROUTES } from "./checks.js";
import { DEPLOYMENT_ROUTES } from "./deployments.js";
import { FRICTION_ROUTES } from "./friction.js";
import { issueRoutes } from "./issues.js";
import { type Envelope, envelope } from "./payload.js";
import { PULL_ROUTES } from "./pulls.js";
import { pushRoute } from "./pushes.js";
import { QUEUE_ROUTES } from "./queue.js";
import type { Effects, Origin, Route } from "./route.js";

export const ROUTES: readonly Route[] = [
  ...ACCOUNT_ROUTES,
  ...PULL_ROUTES,
  ...CHECK_ROUTES,
  ...FRICTION_ROUTES,
  ...QUEUE_ROUTES,
  pushRoute,
  ...issueRoutes,
  ...DEPLOYMENT_ROUTES,
  ...CARD_ROUTES,
];

const MOST_PER_TRANSACTION = 200;

export interface Webhook {
  id: string | undefined;
  event: string | undefined;
  signature: string | undefined;
  body: string;
}

export interface Receipt {
  status: number;
  message: string;
}

const headers = z.object({ id: z.string().regex(/^[\w.-]{1,200}$/), event: z.string().regex(/^\w{1,100}$/) });

interface Waiting {
  guid: string;
  event: string;
  payload: unknown;
  about: Envelope | undefined;
  at: number;
  settle(stored: boolean): void;
}

function parseBody(body: string): object | undefined {
  try {
    const payload: unknown = JSON.parse(body);
    return typeof payload === "object" && payload !== null && !Array.isArray(payload) ? payload : undefined;
  } catch {
    return undefined;
  }
}

/** Acknowledges a delivery only once it is committed. Those that arrive during one commit share the next. */
export class Intake {
  private readonly waiting: Waiting[] = [];
  private committing = false;

  constructor(private readonly runtime: Runtime) {}

  async receive({ signature, body, ...rest }: Webhook): Promise<Receipt> {
    const signed =
      signature !== undefined && body !== "" && (await this.runtime.app.verify(body, signature).catch(() => false));
    if (!signed && (body !== "" || !signature))
      return { status: 401, message: "The signature does not match the webhook secret." };
    const named = headers.safeParse(rest);
    if (!named.success) return { status: 400, message: "X-GitHub-Delivery or X-GitHub-Event is missing or malformed." };
    const payload = parseBody(body);
    if (!payload) return { status: 400, message: "The body is not a JSON object." };

    const { id: guid, event } = named.data;
    const stored = await new Promise<boolean>((settle) => {
      this.waiting.push({
        guid,
        event,
        payload,
        about: envelope.safeParse(payload).data,
        at: this.runtime.clock.now(),
        settle,
      });
      void this.drain();
    });
    return stored
      ? { status: 202, message: "Stored." }
      : { status: 503, message: "The store is away. Deliver this again." };
  }

  private async drain(): Promise<void> {
    if (this.committing) return;
    this.committing = true;
    while (this.waiting.length > 0) {
      // PGlite commits without leaving the event loop, so nothing else could arrive in time to share a commit.
      await setImmediate();
      const batch = this.waiting.splice(0, MOST_PER_TRANSACTION);
      this.runtime.queue.noteCommit(batch.length);
      const stored = await this.tryCommit(batch);
      // One delivery that the store refuses must not take the others with it.
      const alone =
        !stored &&
        batch.length > 1 &&
        (await this.runtime.database.ping().then(
          () => true,
          () => false,
        ));
      for (const delivery of batch) delivery.settle(alone ? await this.tryCommit([delivery]) : stored);
    }
    this.committing = false;
  }

  private async tryCommit(batch: readonly Waiting[]): Promise<boolean> {
    try {
      await this.commit(batch);
      return true;
    } catch (error) {
      this.runtime.log.error({ err: error, deliveries: batch.map(({ guid }) => guid) }, "Could not store deliveries");
      return false;
    }
  }

  private async commit(batch: readonly Waiting[]): Promise<void> {
    const { database, queue } = this.runtime;
    const accounts = new Map<number, Account | undefined>();
    const followed: (Waiting & Envelope & Required<Effects>)[] = [];
    for (const delivery of batch) {
      const { about, event } = delivery;
      if (!about || !ROUTES.some((route) => route.event === event)) continue;
      if (!accounts.has(about.accountId))
        accounts.set(about.accountId, await this.runtime.accounts.get(database.prisma, about.accountId));
      const effects = this.follow(delivery, about, accounts.get(about.accountId));
      if (Object.values(effects).some((some) => some.length > 0)) followed.push({ ...delivery, ...about, ...effects });
    }

    const arrivals = batch.map(({ guid, event, about, at }) => ({
      guid,
      event,
      at,
      accountId: about?.accountId || null,
    }));
    if (followed.length === 0) return void (await addToInbox(database.prisma, arrivals));
    await database.transaction(async (tx) => {
      const fresh = await addToInbox(tx, arrivals);
      const first = followed.filter(({ guid }) => fresh.delete(guid));
      await addFacts(
        tx,
        first.flatMap(({ facts, accountId, repositoryId, at }) =>
          facts.map((fact) => ({ ...fact, accountId, repositoryId, at })),
        ),
      );
      await notePulls(
        tx,
        first.flatMap(({ pulls, accountId, repositoryId }) =>
          pulls.map((pull) => ({ ...pull, accountId, repositoryId })),
        ),
      );
      await saveCards(
        tx,
        first.flatMap(({ cards, accountId, repositoryId }) =>
          cards.map((card) => ({ ...card, accountId, repositoryId })),
        ),
      );
      await addNotes(
        tx,
        first.flatMap(({ notes, repositoryId }) => notes.map((note) => ({ ...note, repositoryId }))),
      );
      await queue.enqueue(
        first.flatMap(({ jobs, guid }) =>
          jobs.map(({ subject, priority }) => ({ ...jobFor(subject, priority), delivery: guid })),
        ),
        tx,
      );
    });
  }

  private follow(
    { guid, event, payload, at }: Waiting,
    about: Envelope,
    stored: Account | undefined,
  ): Required<Effects> {
    const { app, homeRepo, log } = this.runtime;
    const account = stored?.constitution ? stored : undefined;
    const repository = account?.repositories.get(about.repositoryId);
    const origin: Origin = { ...about, appId: app.id, appLogin: app.login, homeRepo, account, repository, now: at };
    const all = ROUTES.filter((route) => route.event === event).flatMap((route) => {
      try {
        return route.follow(payload, origin) ?? [];
      } catch (error) {
        log.error({ err: error, delivery: guid, event }, "Could not follow a delivery; the sweep makes up for it");
        return [];
      }
    });
    const current = stored?.status === "active" && stored.installationId === about.installationId;
    const unfamiliar = !current || (account && about.repositoryId !== 0 && !repository);
    return {
      facts: all.flatMap(({ facts = [] }) => facts),
      pulls: all.flatMap(({ pulls = [] }) => pulls),
      cards: all.flatMap(({ cards = [] }) => cards),
      notes: all.flatMap(({ notes = [] }) => notes),
      jobs: [...all.flatMap(({ jobs = [] }) => jobs), ...(unfamiliar ? [installationJob(about)] : [])],
    };
  }
}
