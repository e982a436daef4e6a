import { codeownersAt } from "../world/codeowners.js";
import { commitAt } from "../world/commits.js";
import { missing } from "../world/world.js";
import type { Route } from "./call.js";

export const codeownersRoutes: Route[] = [
  {
    method: "GET",
    path: "/repos/{owner}/{repo}/codeowners/errors",
    answer(call) {
      const repo = call.repo("metadata");
      const commit = commitAt(repo, call.query("ref") ?? repo.defaultBranch);
      return { body: codeownersAt(call.world, repo, commit) ?? missing("CODEOWNERS file") };
    },
  },
];
