import { z } from "zod";
import { Refusal } from "../api/values.js";
import { commitJson } from "../payloads/commits.js";
import { nodeId, repoApi, repoUrl } from "../payloads/links.js";
import { requireAccess } from "../world/access.js";
import { tipOf } from "../world/commits.js";
import type { Repo } from "../world/model.js";
import { rulesetsOn } from "../world/rules.js";
import type { World } from "../world/world.js";
import type { Routes } from "./call.js";

/** A ruleset makes a branch `protected`, but only classic protection shows under `protection`. */
function protectionJson(world: World, repo: Repo, branch: string) {
  const checks = repo.protections.get(branch);
  return {
    protected: checks !== undefined || rulesetsOn(world, repo, branch).length > 0,
    protection: {
      enabled: checks !== undefined,
      required_status_checks: {
        enforcement_level: checks?.length ? "non_admins" : "off",
        contexts: checks?.map(({ context }) => context) ?? [],
        checks: checks ?? [],
      },
    },
    protection_url: `${repoApi(world, repo)}/branches/${encodeURI(branch)}/protection`,
  };
}

const newRef = z.object({ ref: z.string().regex(/^refs\/(heads|tags)\/./), sha: z.string().length(40) });

export const branchRoutes: Routes = {
  "GET /repos/{owner}/{repo}/tags"(call) {
    const repo = call.repo("metadata");
    const api = repoApi(call.world, repo);
    return call.list([...repo.tags], ([name, { sha }]) => ({
      ...{ name, node_id: nodeId({ kind: "Ref", id: name }), commit: { sha, url: `${api}/commits/${sha}` } },
      ...{ zipball_url: `${api}/zipball/${encodeURI(name)}`, tarball_url: `${api}/tarball/${encodeURI(name)}` },
    }));
  },
  "POST /repos/{owner}/{repo}/git/refs"(call) {
    const repo = call.repo("contents", "write");
    requireAccess(repo, call.world.account(call.by), "write");
    const { ref, sha } = call.body(newRef);
    if (repo.branches.size === 0) throw new Refusal(409, "Git Repository is empty.");
    const commit = repo.commits.get(sha);
    if (!commit) throw new Refusal(422, "Object does not exist");
    const name = ref.replace(/^refs\/\w+\//, "");
    if (ref.startsWith("refs/heads/"))
      call.actions.createBranch({ by: call.by, repo: repo.id, branch: name, from: sha });
    else if (repo.tags.has(name)) throw new Refusal(422, "Reference already exists");
    else repo.tags.set(name, commit);
    const git = `${repoApi(call.world, repo)}/git`;
    const object = { type: "commit", sha, url: `${git}/commits/${sha}` };
    return {
      status: 201,
      body: { ref, node_id: nodeId({ kind: "Ref", id: ref }), url: `${git}/${encodeURI(ref)}`, object },
    };
  },
  "GET /repos/{owner}/{repo}/branches"(call) {
    const repo = call.repo("contents");
    return call.list([...repo.branches.keys()].sort(), (name) => {
      const { sha } = tipOf(repo, name);
      const commit = { sha, url: `${repoApi(call.world, repo)}/commits/${sha}` };
      return { name, commit, ...protectionJson(call.world, repo, name) };
    });
  },
  "DELETE /repos/{owner}/{repo}/git/refs/{ref}": {
    spansSlashes: "ref",
    answer(call) {
      const repo = call.repo("contents", "write");
      const branch = /^heads\/(.+)/.exec(call.param("ref"))?.[1];
      if (!branch || !repo.branches.has(branch)) throw new Refusal(422, "Reference does not exist");
      call.actions.deleteBranch({ by: call.by, repo: repo.id, branch });
      return { status: 204 };
    },
  },
  "GET /repos/{owner}/{repo}/branches/{branch}": {
    spansSlashes: "branch",
    answer(call) {
      const { world } = call;
      const [repo, name] = [call.repo("contents"), call.param("branch")];
      const _links = {
        self: `${repoApi(world, repo)}/branches/${encodeURI(name)}`,
        html: `${repoUrl(world, repo)}/tree/${encodeURI(name)}`,
      };
      const commit = commitJson(world, repo, tipOf(repo, name));
      return { body: { name, commit, _links, ...protectionJson(world, repo, name) } };
    },
  },
};
