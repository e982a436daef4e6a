import type { Faults, GitHub } from "../../src/sandbox/github/index.js";
import type { Chance } from "./chance.js";
import type { Relay } from "./relay.js";

type Conditions = Partial<Faults> & { loseRate: number; lateRate: number };

/** On the run's clock, and well within the two minutes for which Relic trusts a webhook over a read. */
const LAG_MS = 15_000;

const HEALED = {
  down: false,
  latencyMs: 0,
  errorRate: 0,
  lostAnswerRate: 0,
  hangRate: 0,
  hangMs: 1500,
  throttleRate: 0,
  primaryLimit: "github",
  lagMs: 0,
  webhookDropRate: 0,
  webhookDoubleRate: 0,
  webhookReorderRate: 0,
  loseRate: 0,
  lateRate: 0,
} satisfies Conditions;

const USUAL = {
  ...HEALED,
  latencyMs: 15,
  errorRate: 0.01,
  lostAnswerRate: 0.05,
  webhookDropRate: 0.02,
  webhookDoubleRate: 0.05,
  webhookReorderRate: 0.1,
  loseRate: 0.02,
  lateRate: 0.02,
} satisfies Conditions;

const SPELLS = {
  usual: {},
  outage: { down: true },
  failing: { errorRate: 0.2, lostAnswerRate: 0.4, hangRate: 0.05 },
  slow: { latencyMs: 200 },
  lagging: { lagMs: LAG_MS },
  laggingAndLate: { lagMs: LAG_MS, lateRate: 0.3, loseRate: 0.1 },
  throttled: { throttleRate: 0.03 },
  exhausted: { primaryLimit: 1 },
  dropping: { webhookDropRate: 0.4 },
  losing: { loseRate: 0.5 },
  shuffling: { webhookDoubleRate: 0.5, webhookReorderRate: 0.8, lateRate: 0.4 },
} satisfies Record<string, Partial<Conditions>>;
type Spell = keyof typeof SPELLS;

/** Deals the spells like a deck of cards, so that even a short run meets them all. */
export class Weather {
  lagMs = 0;
  spell: Spell = "usual";
  #deck: Spell[] = [];

  constructor(
    private readonly github: GitHub,
    private readonly relay: Relay,
    private readonly chance: Chance,
  ) {}

  /** Starts the next spell, and gives its length in events. */
  turn(): number {
    if (this.#deck.length === 0) {
      this.#deck = [...(Object.keys(SPELLS) as Spell[]), "usual", "usual", "lagging"];
      this.github.expireTokens();
    }
    const [spell = "usual"] = this.#deck.splice(this.chance.below(this.#deck.length), 1);
    this.spell = spell;
    this.#set({ ...USUAL, ...SPELLS[this.spell] });
    return 15 + this.chance.below(30);
  }

  heal(): void {
    this.#set(HEALED);
  }

  #set({ loseRate, lateRate, ...faults }: Conditions): void {
    this.lagMs = faults.lagMs ?? 0;
    Object.assign(this.relay, { loseRate, lateRate });
    this.github.setFaults(faults);
  }
}
