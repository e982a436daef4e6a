import { Refusal } from "../api/values.js";
import { userJson } from "../payloads/accounts.js";
import { commitJson, fileJson } from "../payloads/commits.js";
import { iso, links, nodeId, repoApi, repoUrl } from "../payloads/links.js";
import { repoJson } from "../payloads/repositories.js";
import { changesBetween, countLines } from "../storage/diffs.js";
import { diverge } from "../storage/history.js";
import { codeownersAt } from "../world/codeowners.js";
import { changesOfCommit, commitAt, findCommit } from "../world/commits.js";
import { missing } from "../world/world.js";
import type { Routes } from "./call.js";

const PERIOD_DAYS: Record<string, number> = { day: 1, week: 7, month: 30, quarter: 90, year: 365 };

export const commitRoutes: Routes = {
  "GET /repos/{owner}/{repo}"(call) {
    const repo = call.repo("metadata");
    return { body: { ...repoJson(call.world, repo), network_count: repo.forks.size, subscribers_count: 0 } };
  },
  "GET /repos/{owner}/{repo}/compare/{basehead}": {
    spansSlashes: "basehead",
    answer(call) {
      const { world } = call;
      const repo = call.repo("contents");
      const [base, head] = call
        .param("basehead")
        .split("...")
        .map((ref) => findCommit(repo, ref));
      const { comparisonStatus } = world.faults;
      if (!base || !head || comparisonStatus === 404) missing("commit");
      if (comparisonStatus === 500) throw new Refusal(500, "Server Error");
      if (comparisonStatus === 422)
        throw new Refusal(422, "Server Error: Sorry, this diff is taking too long to generate.");
      const { mergeBase, ahead, behind } = diverge(base, head);
      if (!mergeBase) throw new Refusal(404, `No common ancestor between ${base.sha} and ${head.sha}.`);
      const { maxCompareCommits, maxCompareFiles } = world.faults;
      // Without paging parameters, GitHub lists only the newest commits. With them, only the first page has files.
      const paged = call.query("page") !== undefined || call.query("per_page") !== undefined;
      const { items, headers } = paged ? call.page(ahead) : { items: ahead.slice(-maxCompareCommits), headers: {} };
      const changes = Number(call.query("page") ?? 1) > 1 ? [] : changesBetween(world.store, mergeBase.tree, head.tree);
      const range = `/compare/${base.sha}...${head.sha}`;
      const body = {
        url: repoApi(world, repo) + range,
        ...links(repoUrl(world, repo) + range, { html: "", permalink: "", diff: ".diff", patch: ".patch" }),
        base_commit: commitJson(world, repo, base),
        merge_base_commit: commitJson(world, repo, mergeBase),
        status: ahead.length > 0 ? (behind > 0 ? "diverged" : "ahead") : behind > 0 ? "behind" : "identical",
        ahead_by: ahead.length,
        behind_by: behind,
        total_commits: ahead.length,
        commits: items.map((commit) => commitJson(world, repo, commit)),
        files: changes.slice(0, maxCompareFiles).map((change) => fileJson(world, repo, head, change)),
      };
      return { body, headers };
    },
  },
  "GET /repos/{owner}/{repo}/commits/{ref}": {
    spansSlashes: "ref",
    answer(call) {
      const { world } = call;
      const repo = call.repo("contents");
      const commit = commitAt(repo, call.param("ref"));
      const changes = changesOfCommit(world, commit);
      const { items, headers } = call.page(changes.slice(0, world.faults.maxPullFiles), world.faults.maxCompareFiles);
      const additions = countLines(world.store, changes, "additions");
      const deletions = countLines(world.store, changes, "deletions");
      const files = items.map((change) => fileJson(world, repo, commit, change));
      return {
        body: {
          ...commitJson(world, repo, commit),
          stats: { additions, deletions, total: additions + deletions },
          files,
        },
        headers,
      };
    },
  },
  "GET /repos/{owner}/{repo}/activity"(call) {
    const { world } = call;
    const repo = call.repo("contents");
    if (call.query("before")) throw new Refusal(501, "The sandbox pages activity forwards only.");
    const branch = call.query("ref")?.replace(/^refs\/heads\//, "");
    const [actor, type] = [call.query("actor")?.toLowerCase(), call.query("activity_type")];
    const since = world.now() - (PERIOD_DAYS[call.query("time_period") ?? ""] ?? Number.POSITIVE_INFINITY) * 86_400_000;
    const matching = repo.activity.filter(
      (each) =>
        (!branch || each.branch === branch) &&
        (!actor || each.actor.login.toLowerCase() === actor) &&
        (!type || each.type === type) &&
        each.at >= since,
    );
    const order = call.query("direction") === "asc" ? "asc" : "desc";
    const { items, headers } = call.cursorPage(order === "asc" ? matching : matching.reverse(), "after", order);
    const body = items.map((each) => ({
      id: each.id,
      node_id: nodeId({ kind: "PuSH", id: each.id }),
      before: each.before,
      after: each.after,
      ref: `refs/heads/${each.branch}`,
      timestamp: iso(each.at),
      activity_type: each.type,
      actor: world.faults.activityNamesPusher ? userJson(world, each.actor) : null,
    }));
    return { body, headers };
  },
  "GET /repos/{owner}/{repo}/codeowners/errors"(call) {
    const repo = call.repo("metadata");
    const commit = commitAt(repo, call.query("ref") ?? repo.defaultBranch);
    return { body: codeownersAt(call.world, repo, commit) ?? missing("CODEOWNERS file") };
  },
  "GET /repos/{owner}/{repo}/git/blobs/{file_sha}"(call) {
    const { world } = call;
    const repo = call.repo("contents");
    const sha = call.param("file_sha");
    if (world.store.typeOf(sha) !== "blob") missing("blob");
    const bytes = world.store.blob(sha);
    // GitHub breaks the base64 into lines.
    const content = bytes.toString("base64").replace(/.{1,60}/g, "$&\n");
    const url = `${repoApi(world, repo)}/git/blobs/${sha}`;
    return { body: { sha, node_id: `B_${sha}`, url, size: bytes.length, encoding: "base64", content } };
  },
};
