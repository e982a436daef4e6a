import { repoApi } from "../payloads/links.js";
import { missing } from "../world/world.js";
import type { Route } from "./call.js";

export const blobRoutes: Route[] = [
  {
    method: "GET",
    path: "/repos/{owner}/{repo}/git/blobs/{file_sha}",
    answer(call) {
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
  },
];
