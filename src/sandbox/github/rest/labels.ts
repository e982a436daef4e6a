import { z } from "zod";
import { Refusal } from "../api/values.js";
import { labelJson } from "../payloads/issues.js";
import { requireAccess } from "../world/access.js";
import type { Issue, Pull } from "../world/model.js";
import { labelNamed, refOf } from "../world/threads.js";
import { missing } from "../world/world.js";
import type { Call, Reply, Routes } from "./call.js";
import { labelNames, threadIn } from "./issues.js";

const addition = z.union([labelNames, z.object({ labels: labelNames.min(1) }).transform(({ labels }) => labels)]);

const creation = z.object({
  name: z.string().min(1).max(50),
  color: z
    .string()
    .regex(/^[\da-f]{6}$/i)
    .optional(),
  description: z.string().max(100).optional(),
});

export const labelRoutes: Routes = {
  "GET /repos/{owner}/{repo}/labels"(call) {
    const repo = call.repo("issues");
    return call.list([...repo.labels.values()], (label) => labelJson(call.world, repo, label));
  },
  "POST /repos/{owner}/{repo}/labels"(call) {
    const repo = call.repo("issues", "write");
    requireAccess(repo, call.world.account(call.by), "write");
    const fields = call.body(creation);
    if (repo.labels.has(fields.name.toLowerCase())) {
      throw new Refusal(422, "Validation Failed", [{ resource: "Label", code: "already_exists", field: "name" }]);
    }
    const label = Object.assign(labelNamed(call.world, repo, fields.name), fields);
    return { status: 201, body: labelJson(call.world, repo, label) };
  },
  "PATCH /repos/{owner}/{repo}/labels/{name}"(call) {
    const repo = call.repo("issues", "write");
    requireAccess(repo, call.world.account(call.by), "write");
    const label = repo.labels.get(call.param("name").toLowerCase()) ?? missing("label");
    const { new_name, ...fields } = call.body(
      creation.omit({ name: true }).extend({ new_name: z.string().optional() }),
    );
    if (new_name !== undefined) throw new Refusal(501, "The sandbox does not implement renaming a label.");
    return { body: labelJson(call.world, repo, Object.assign(label, fields)) };
  },
  "DELETE /repos/{owner}/{repo}/labels/{name}"(call) {
    const repo = call.repo("issues", "write");
    requireAccess(repo, call.world.account(call.by), "write");
    const label = repo.labels.get(call.param("name").toLowerCase()) ?? missing("label");
    repo.labels.delete(label.name.toLowerCase());
    for (const thread of repo.issues.values()) thread.labels = thread.labels.filter((each) => each !== label);
    return { status: 204 };
  },
  "POST /repos/{owner}/{repo}/issues/{issue_number}/labels"(call) {
    const thread = threadIn(call, "write");
    return setLabels(call, thread, [...thread.labels.map(({ name }) => name), ...call.body(addition)]);
  },
  "DELETE /repos/{owner}/{repo}/issues/{issue_number}/labels/{name}"(call) {
    const thread = threadIn(call, "write");
    const kept = thread.labels
      .map(({ name }) => name)
      .filter((name) => name.toLowerCase() !== call.param("name").toLowerCase());
    if (kept.length === thread.labels.length) throw new Refusal(404, "Label does not exist");
    return setLabels(call, thread, kept);
  },
};

function setLabels(call: Call, thread: Issue | Pull, labels: string[]): Reply {
  call.actions.edit({ by: call.by, issue: refOf(thread), labels });
  return { body: thread.labels.map((label) => labelJson(call.world, thread.repo, label)) };
}
