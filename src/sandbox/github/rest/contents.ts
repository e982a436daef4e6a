import { z } from "zod";
import { Refusal } from "../api/values.js";
import { missing } from "../world/world.js";
import type { Call, Reply, Routes } from "./call.js";

const change = z.object({ message: z.string(), sha: z.string().optional(), branch: z.string().optional() });

/** Commits one file, or its deletion. This is the only way in which the API can give an empty repository a commit. */
function commitFile(call: Call, content: Uint8Array | null): Reply {
  const { world, by } = call;
  const [repo, path] = [call.repo("contents", "write"), call.param("path")];
  const { message, sha, branch = repo.defaultBranch } = call.body(change);
  const tip = repo.branches.get(branch);
  if (!tip && repo.branches.size > 0) missing(`branch ${branch}`);
  const before = tip && world.store.entryAt(tip.tree, path)?.sha;
  if (!before && !content) missing("file");
  if (before && !sha) throw new Refusal(422, `Invalid request.\n\n"sha" wasn't supplied.`);
  if (before && before !== sha) throw new Refusal(409, `${path} does not match ${sha}`);
  const files = { [path]: content };
  const commit = call.actions.land({ by, repo: repo.id, branch, message, files, enforce: true });
  const file = content && { path, sha: world.store.putBlob(content), size: content.length, type: "file" };
  return { status: before ? 200 : 201, body: { content: file, commit: { sha: commit, message } } };
}

export const contentRoutes: Routes = {
  "PUT /repos/{owner}/{repo}/contents/{path}": {
    spansSlashes: "path",
    creates: "content",
    answer: (call) => commitFile(call, Buffer.from(call.body(z.object({ content: z.base64() })).content, "base64")),
  },
  "DELETE /repos/{owner}/{repo}/contents/{path}": { spansSlashes: "path", answer: (call) => commitFile(call, null) },
};
