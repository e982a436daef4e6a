import { covers, type InForce } from "../../gate/rulebook.js";
import { DAY } from "../../protocol/duration.js";
import { readProposals } from "../../store/proposals.js";
import { usesByPeriod } from "../../store/trends.js";
import type { Effect } from "../learning/health.js";
import { protocol as readProtocol } from "../operations/protocols.js";
import type { Viewer } from "../operations/viewer.js";
import { groundsOf } from "./proposals.js";
import { venueToChange } from "./workbench.js";

const WEEK = 7 * DAY;
const MOST_WEEKS = 26;

export interface Trend {
  unit: "day" | "week";
  /** Oldest first. The last one is not over. */
  periods: { from: number; adopted: boolean; uses: number; taxMs: number; episodes: number }[];
}

/** As long before the adoption as after it, in periods that begin at the adoption, so that none lies on both sides. */
export function periodsAround(adoptedAt: number, now: number) {
  const age = Math.max(now - adoptedAt, 0);
  const width = age < 3 * WEEK ? DAY : WEEK;
  const after = Math.floor(age / width) + 1;
  const before = width === DAY ? Math.max(after, 7) : Math.min(after, MOST_WEEKS - after);
  return { from: adoptedAt - before * width, width, length: before + after };
}

async function trendOf({ scope, repositories }: Viewer, inForce: InForce, effect: Effect): Promise<Trend> {
  const { length, ...periods } = periodsAround(effect.adoptedAt, scope.clock.now());
  const covered = repositories.filter((each) => covers(inForce, each)).map(({ id }) => id);
  const used = await usesByPeriod(scope.database.prisma, scope.account.id, inForce.protocol.id, covered, periods);
  return {
    unit: periods.width === DAY ? "day" : "week",
    periods: Array.from({ length }, (_, index) => {
      const from = periods.from + index * periods.width;
      const { uses = 0, taxMs = 0 } = used.find(({ period }) => period === index) ?? {};
      const episodes = effect.episodes.filter(({ at }) => at >= from && at < from + periods.width).length;
      return { from, adopted: from >= effect.adoptedAt, uses, taxMs, episodes };
    }),
  };
}

/** The proposals behind its acts, of those that the viewer can read. */
async function votesOn(viewer: Viewer, id: string) {
  const { scope, repositories } = viewer;
  const votes = [];
  for (const { protocolId, origin, version } of scope.account.acts) {
    const venue = repositories.find((each) => each.id === origin.repositoryId);
    if (protocolId !== id || origin.by !== "vote" || !venue) continue;
    const stored = (await readProposals(scope.database.prisma, venue.id, [origin.issue])).get(origin.issue);
    const { title = "", grounds = [] } = stored?.summary ?? {};
    const cited = await groundsOf(viewer, venue, grounds);
    votes.push({ version, repo: venue.name, number: origin.issue, title, grounds: cited });
  }
  return votes;
}

export async function protocolStory(viewer: Viewer, id: string) {
  const { scope } = viewer;
  const told = await readProtocol(viewer, { account: scope.account.login, id });
  const inForce = told.in_force && scope.account.rulebook.protocols.find(({ protocol }) => protocol.id === told.id);
  return {
    ...told,
    why: inForce?.protocol.why,
    mayChange: Boolean(inForce && venueToChange(viewer, inForce)),
    deploys: Boolean(inForce?.protocol.environments),
    votes: await votesOn(viewer, told.id),
    trend: inForce && told.friction ? await trendOf(viewer, inForce, told.friction) : undefined,
  };
}
