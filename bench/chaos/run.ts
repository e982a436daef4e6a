import { setTimeout as sleep } from "node:timers/promises";
import { type Postgres, startPostgres } from "../../scripts/postgres.mjs";
import { MINUTE } from "../../src/core/protocol/duration.js";
import { readManifest } from "../../src/platform/github/manifest.js";
import { type GitHub, startGitHub } from "../../src/sandbox/github/index.js";
import { settingsFor } from "../server.js";
import { found } from "./acts/accounts.js";
import { changeCharterNow } from "./acts/charters.js";
import { happen } from "./acts/index.js";
import type { Scene } from "./acts/scene.js";
import { Chance } from "./chance.js";
import { Chronicle } from "./chronicle.js";
import type { Fault } from "./diagnosis.js";
import { Fleet } from "./fleet.js";
import { Inspector } from "./inspection/index.js";
import type { Account } from "./model/history.js";
import { playOpening } from "./opening.js";
import type { Pace } from "./pace.js";
import { Queues } from "./queues.js";
import { Records } from "./records.js";
import { Relay } from "./relay.js";
import { compareReports } from "./reports/index.js";
import { Watch } from "./watch.js";
import { Weather } from "./weather.js";

const EVENTS_PER_ACCOUNT = 800;
const ACCOUNTS_AT_ONCE = 3;
/** The share of the events that go to the account in `observe` mode. */
const OBSERVED_SHARE = 0.05;
/** On the run's clock. The three accounts then stay near their budgets for writes. */
const MEAN_GAP_MS = 300;
const MAX_CATCHING_UP_MS = 2000;
const MAX_LIVE_JOBS = 40;
const MAX_DELIVERIES = 30;
const KILLS_PER_DATABASE_RESTART = 10;
/** A sweep, the ten minutes for which budgets stay tight after GitHub objects, and a sweep again. */
const MAX_MINUTES_TO_CONVERGE = 30;
/** Long enough for one more sweep, which must undo nothing. */
const MINUTES_TO_STAY_RIGHT = 10;
const LEAST_SKIP_MS = 5000;
const OPENING_PATIENCE_MS = 120_000;

export interface Plan {
  seed: number;
  events: number;
  kills: number;
  speed: number;
  /** For the servers' log. */
  folder: string;
}

/** One history, from starting the servers to the last inspection. */
export class Run {
  readonly #accounts: Account[] = [];
  readonly #chance: Chance;
  readonly #fleet: Fleet;
  readonly #relay: Relay;
  readonly #weather: Weather;
  readonly #records: Records;
  readonly #watch: Watch;
  readonly #queues: Queues;
  /** What went wrong in the opening, before any fault. */
  readonly #stalls: Fault[] = [];
  #restarts = 0;
  #restarting = Promise.resolve();

  static async start(plan: Plan): Promise<Run> {
    const postgres = await startPostgres();
    const pace = { origin: Date.now(), speed: plan.speed, skippedMs: 0 };
    const chronicle = new Chronicle(pace);
    const github = await startGitHub({ now: () => chronicle.now(), manifest: readManifest() });
    return new Run(plan, postgres, github, chronicle, pace);
  }

  private constructor(
    private readonly plan: Plan,
    private readonly postgres: Postgres,
    private readonly github: GitHub,
    private readonly chronicle: Chronicle,
    pace: Pace,
  ) {
    this.#chance = new Chance(plan.seed);
    const env = { ...settingsFor(github), DATABASE_URL: postgres.url, LOG_LEVEL: "debug" };
    this.#fleet = new Fleet(plan.folder, env, pace);
    this.#relay = new Relay(this.#fleet, chronicle, new Chance(plan.seed + 1));
    this.#weather = new Weather(github, this.#relay, new Chance(plan.seed + 2));
    this.#records = new Records(postgres.url);
    this.#watch = new Watch(github, chronicle, this.#accounts);
    this.#queues = new Queues(chronicle, this.#weather, this.#accounts);
    github.setFaults({ seed: plan.seed + 3 });
    github.onExchange((exchange) => {
      if (exchange.kind === "webhook") {
        const word = { event: exchange.event, action: exchange.payload.action?.toString() };
        chronicle.heard(exchange.guid, word);
        this.#queues.hear(exchange.payload, word);
        return;
      }
      // A pass is judged by the history as it stood, before the merge that the pass brought about.
      this.#watch.see(exchange);
      this.#queues.catchUp();
    });
  }

  async play(report: (progress: string, falsePasses: Fault[]) => void): Promise<void> {
    const { github, chronicle, plan } = this;
    const chance = this.#chance;
    const duringRead: Scene["duringRead"] = (account, action) => this.#watch.reads.onNext.set(account, action);
    const scene = { github, chronicle, chance, weather: this.#weather, duringRead };
    const busy = () => this.#accounts.slice(-ACCOUNTS_AT_ONCE).map((account) => ({ ...scene, account }));
    const places = (count: number) =>
      Array.from({ length: count }, (_, n) => Math.floor((n + chance.next()) * (plan.events / count)));
    const kills = places(plan.kills);
    const restarts = places(Math.ceil(plan.kills / KILLS_PER_DATABASE_RESTART));
    github.setWebhookUrls(await this.#relay.listen());
    await this.#fleet.ready();
    this.#accounts.push(found(scene, 0), found(scene, 1));
    const [observed, first] = busy() as [Scene, Scene];
    const waits = { until: (done: () => boolean) => this.#until(done), skip: (ms: number) => this.#skip(ms) };
    this.#stalls.push(...(await playOpening(first, observed, waits)));

    for (let event = 0, spellEnds = 0, dueAt = 0; event < plan.events; event++) {
      if (event >= spellEnds) {
        // A spent quota would otherwise stall the accounts for the rest of the history.
        if (this.#weather.spell === "exhausted") await this.#waitOutQuota();
        spellEnds = event + this.#weather.turn();
        if (this.#weather.spell === "outage") busy().some(changeCharterNow);
      }
      // Accounts fall quiet one by one, in the midst of the faults, with no later event to put them right.
      const due = Math.floor(event / EVENTS_PER_ACCOUNT) + ACCOUNTS_AT_ONCE;
      while (this.#accounts.length <= due) this.#accounts.push(found(scene, this.#accounts.length));
      happen(chance.chance(OBSERVED_SHARE) ? observed : chance.one(busy()));
      this.#queues.catchUp();

      for (const _ of kills.filter((place) => place === event)) await this.#kill();
      if (restarts.includes(event)) this.#restartDatabase();
      // Half of the events follow the last at once, which is where the races are.
      const gapMs = chance.chance(0.5) ? 0 : chance.next() * 4 * MEAN_GAP_MS;
      dueAt = Math.max(dueAt, chronicle.now() - MAX_CATCHING_UP_MS) + gapMs;
      await sleep(Math.max(dueAt - chronicle.now(), 0) / plan.speed);
      if (event % 10 === 0) await this.#keepPace();
      if ((event + 1) % 500 === 0) {
        report(
          `${event + 1} events, ${this.#fleet.kills} kills, ${this.#watch.counts.passes} passes`,
          this.#watch.faults,
        );
      }
    }
    this.#watch.onCreation?.();
    this.#watch.reads.onNext.clear();
    await this.#restarting;
  }

  /** Ends the faults and leaves Relic to itself, until all has been right for a while or the time is up. */
  async converge() {
    const { github, chronicle } = this;
    if (this.#weather.spell === "exhausted") await this.#waitOutQuota();
    this.#weather.heal();
    const healedAt = chronicle.now();
    const deadline = healedAt + MAX_MINUTES_TO_CONVERGE * MINUTE;
    let inspector: Inspector;
    let rightSince: number | undefined;
    do {
      await this.#pass(MINUTE);
      inspector = await new Inspector(github, chronicle, this.#watch.reads).run(this.#accounts, this.#records);
      rightSince = inspector.faults.some(({ kind }) => kind !== "doubled")
        ? undefined
        : (rightSince ?? chronicle.now());
    } while (chronicle.now() < (rightSince === undefined ? deadline : rightSince + MINUTES_TO_STAY_RIGHT * MINUTE));
    const reports = await compareReports({ github, chronicle, fleet: this.#fleet, accounts: this.#accounts });
    const deliveries = [...chronicle.words.values()];
    return {
      faults: [...this.#stalls, ...this.#watch.faults, ...inspector.faults, ...reports.faults],
      counts: {
        crashes: this.#fleet.crashes,
        events: this.plan.events,
        kills: this.#fleet.kills,
        databaseRestarts: this.#restarts,
        accounts: this.#accounts.length,
        webhooks: deliveries.length,
        acknowledged: deliveries.filter(({ acknowledged }) => acknowledged).length,
        ...this.#watch.counts,
        ...inspector.counts,
        ...reports.counts,
        minutesToConverge: rightSince === undefined ? null : Math.ceil((rightSince - healedAt) / MINUTE),
      },
    };
  }

  async close(): Promise<void> {
    await this.#fleet.stop();
    this.#relay.close();
    await Promise.all([this.github.close(), this.#records.close(), this.#restarting]);
    await this.postgres.stop();
  }

  /** Waits for something to be so, and for Relic to have nothing more to do about it. False if that takes too long. */
  async #until(done: () => boolean): Promise<boolean> {
    this.#queues.catchUp();
    for (const deadline = Date.now() + OPENING_PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
      await this.github.settled();
      if (done() && (await this.#records.liveJobs()) === 0) return true;
    }
    return false;
  }

  /** Lets time pass, and jumps over the stretches in which Relic only waits for a timer. */
  async #pass(ms: number): Promise<void> {
    const { chronicle } = this;
    for (const until = chronicle.now() + ms; chronicle.now() < until; await sleep(40)) {
      const dueAt = this.#relay.inFlight === 0 ? await this.#records.idleUntil() : 0;
      const wait = Math.min(dueAt, until) - chronicle.now();
      if (wait > 0) this.#fleet.skip(Math.max(wait, LEAST_SKIP_MS));
    }
  }

  async #waitOutQuota(): Promise<void> {
    this.#weather.heal();
    await this.#skip(60 * MINUTE);
  }

  async #skip(ms: number): Promise<void> {
    this.#fleet.skip(ms);
    // No webhook may reach a process before the new time does.
    await sleep(1000);
  }

  /** Half of the kills wait for a write that would show if it were made twice, and land before it hears the answer. */
  async #kill(): Promise<void> {
    const [fleet, watch] = [this.#fleet, this.#watch];
    watch.onCreation?.();
    await fleet.ready(2);
    const victim = this.#chance.one(fleet.listening);
    const strike = () => {
      watch.onCreation = undefined;
      fleet.kill(victim);
    };
    if (this.#chance.chance(0.5)) strike();
    else watch.onCreation = strike;
  }

  #restartDatabase(): void {
    const immediate = this.#restarts++ % 2 === 0;
    this.#restarting = this.#restarting.then(() => this.postgres.restart({ immediate }));
  }

  /** A slow machine would otherwise see the whole history only after it had ended. */
  async #keepPace(): Promise<void> {
    const busy = async () =>
      this.#relay.inFlight > MAX_DELIVERIES || (await this.#records.liveJobs().catch(() => 0)) > MAX_LIVE_JOBS;
    for (let waits = 0; waits < 20 && (await busy()); waits++) await sleep(50);
  }
}
