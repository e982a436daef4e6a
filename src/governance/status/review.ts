import type { Actor } from "../../gate/snapshot.js";
import type { Need, Thresholds } from "../adoption.js";
import type { Electorate } from "../electorate.js";
import type { Proposal } from "../proposal.js";
import type { Backtest, Score } from "../score.js";
import type { Survey } from "../validation.js";
import type { Tally } from "../votes.js";

/** Those who pushed straight to a branch that the protocol would close to them. */
export interface DirectPushers {
  /** In the repositories that may be named. */
  named: Actor[];
  /** How many more did so only in other private repositories. */
  elsewhere: number;
  /** How many covered repositories were not looked at. */
  unchecked: number;
}

/** All that is known of a valid proposal. */
export interface Review {
  proposal: Proposal;
  revision: string;
  survey: Survey;
  electorate: Electorate;
  thresholds: Thresholds;
  votes: Tally;
  backtest: Backtest;
  score: Score;
  earliest: number;
  needs: Need[];
  pushers: DirectPushers;
}
