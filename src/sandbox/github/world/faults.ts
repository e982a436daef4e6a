import { Assumptions } from "./assumptions.js";

/** Failures to inject, and switches for behaviour that GitHub does not document. Rates are from 0 to 1. */
export class Faults extends Assumptions {
  latencyMs = 0;
  /** Every API call gets 502. World actions and webhooks go on. */
  down = false;
  /** The host that serves artifacts answers 503, while the API works. */
  artifactStorageDown = false;
  /** Setting it restarts the random sequence. */
  seed = 1;
  errorRate = 0;
  /** A write takes effect and then answers 502. */
  lostAnswerRate = 0;
  /** No answer for `hangMs`, and then 504. */
  hangRate = 0;
  hangMs = 10_000;
  /** A secondary limit refuses the request, and asks for a pause of a minute. */
  throttleRate = 0;
  webhookDropRate = 0;
  webhookDoubleRate = 0;
  /** A delivery is a little late, so that later ones overtake it. */
  webhookReorderRate = 0;
  /** The hourly budget: GitHub's own scale, a fixed number, or none. */
  primaryLimit: "github" | "off" | number = "github";
  checkRunsCountAsContent = false;
  /** After a pull request changes, this many reads of it show it as it was. */
  lagReads = 0;
  /** After a pull request changes, reads show its old state for this long on the sandbox's clock. */
  lagMs = 0;
  /** False acts as a billing plan on which private repositories have no rulesets. */
  planHasRulesets = true;
  /**
   * False acts as an Enterprise Server that rejects a user as a bypass actor, and the parameter
   * `require_extra_approval_for_unattributed_changes`.
   */
  newRulesetFields = true;
  /** The most rulesets that one repository may have. */
  maxRulesets = 75;
  /** False refuses to turn one conclusion of a check run into another. */
  conclusionsCanChange = true;
  /** Every comparison gets this status: 404 as just after a push, 422 or 500 as for a diff that takes too long. */
  comparisonStatus: 200 | 404 | 422 | 500 = 200;
  /** GraphQL fields, such as `PullRequestReview.state`, that give `FORBIDDEN` whatever the permissions. */
  forbiddenFields: string[] = [];
  /** A query for the checks of more pull requests than this is cut off with 502, as GitHub does after 10 s. */
  maxPullsWithChecks = 75;
  /** Past this, GraphQL gives a pull request no `files`, and 0 for its totals, with no error. */
  maxDiffFiles = 5000;
  maxPullFiles = 3000;
  maxPullCommits = 250;
  maxCompareFiles = 300;
  maxCompareCommits = 250;
}

/** Seeded random numbers (mulberry32), so that a run with faults can be repeated. */
export class SeededRandom {
  #state: number;

  constructor(seed: number) {
    this.#state = seed | 0;
  }

  next(): number {
    this.#state = (this.#state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 15), this.#state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  chance(rate: number): boolean {
    return rate > 0 && this.next() < rate;
  }
}
