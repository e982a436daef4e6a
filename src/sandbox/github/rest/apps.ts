import { randomBytes } from "node:crypto";
import { z } from "zod";
import { Refusal } from "../api/values.js";
import { appKeys } from "../http/credentials.js";
import { appJson, installationJson } from "../payloads/accounts.js";
import { iso } from "../payloads/links.js";
import { repoJson } from "../payloads/repositories.js";
import { accessOf, covers, grants, NOT_ACCESSIBLE, reposOf } from "../world/access.js";
import type { Delivery } from "../world/deliveries.js";
import type { Installation } from "../world/model.js";
import { missing, type World } from "../world/world.js";
import type { Call, Routes } from "./call.js";

const TOKEN_LIFE_MS = 3_600_000;

const tokenRequest = z.object({
  repositories: z.array(z.string()).optional(),
  repository_ids: z.array(z.int()).optional(),
  permissions: z.record(z.string(), z.enum(["read", "write"])).optional(),
});

export const appRoutes: Routes = {
  "GET /app": {
    credential: "jwt",
    answer: ({ world }) => ({ body: { ...appJson(world, world.app), installations_count: world.installations.size } }),
  },
  "GET /apps/{app_slug}"(call) {
    const app = call.world.account(`${call.param("app_slug")}[bot]`).app ?? missing("app");
    if (app.private) throw new Refusal(403, NOT_ACCESSIBLE);
    return { body: appJson(call.world, app) };
  },
  "GET /app/installations": {
    credential: "jwt",
    answer: (call) => call.list([...call.world.installations.values()], (each) => installationJson(call.world, each)),
  },
  "GET /app/installations/{installation_id}": {
    credential: "jwt",
    answer: (call) => ({ body: installationJson(call.world, installationIn(call)) }),
  },
  "GET /repos/{owner}/{repo}/installation": {
    credential: "jwt",
    answer(call) {
      const repo = call.world.findRepo(`${call.param("owner")}/${call.param("repo")}`) ?? missing("repository");
      const { installation } = repo.owner;
      return {
        body: installationJson(
          call.world,
          installation && covers(installation, repo) ? installation : missing("installation"),
        ),
      };
    },
  },
  "POST /app/installations/{installation_id}/access_tokens": {
    credential: "jwt",
    answer(call) {
      const { world } = call;
      const installation = installationIn(call);
      if (installation.suspended) throw new Refusal(403, "This installation has been suspended");
      const {
        repositories = [],
        repository_ids = [],
        permissions = installation.permissions,
      } = call.body(tokenRequest);
      if (Object.entries(permissions).some(([name, level]) => !grants(installation.permissions, name, level))) {
        throw new Refusal(422, "The permissions requested are not granted to this installation.");
      }
      const named = [...repository_ids, ...repositories.map((name) => `${installation.account.login}/${name}`)].map(
        (ref) => {
          const repo = world.findRepo(ref);
          if (repo && covers(installation, repo)) return repo;
          throw new Refusal(
            422,
            "There is at least one repository that does not exist or is not accessible to the parent installation.",
          );
        },
      );
      const token = `ghs_${world.app.id}_${randomBytes(60).toString("hex")}`;
      const expiresAt = world.now() + TOKEN_LIFE_MS;
      const only = named.length > 0 ? new Set(named) : undefined;
      const granted = { metadata: "read", ...permissions } as const;
      world.tokens.set(token, {
        kind: "installation",
        user: world.app.bot,
        installation,
        permissions: granted,
        only,
        expiresAt,
      });
      const repository_selection = only || installation.repos !== "all" ? "selected" : "all";
      return { status: 201, body: { token, expires_at: iso(expiresAt), permissions: granted, repository_selection } };
    },
  },
  "GET /installation/repositories"(call) {
    const { caller } = call;
    if (caller.kind !== "installation")
      throw new Refusal(403, "You must authenticate with an installation access token.");
    const repos = reposOf(caller.installation).filter((repo) => caller.only?.has(repo) ?? true);
    const repository_selection = caller.installation.repos === "all" ? "all" : "selected";
    return call.countedList("repositories", repos, repoJson, { repository_selection });
  },
  "GET /app/hook/config": {
    credential: "jwt",
    answer: ({ world }) => ({ body: hookJson(world) }),
  },
  "PATCH /app/hook/config": {
    credential: "jwt",
    answer(call) {
      call.world.deliveries.urls = [call.body(z.strictObject({ url: z.url() })).url];
      return { body: hookJson(call.world) };
    },
  },
  "GET /app/hook/deliveries": {
    credential: "jwt",
    answer(call) {
      const status = call.query("status");
      const wanted = call.world.deliveries
        .list()
        .filter((each) => !status || succeeded(each) === (status === "success"));
      const { items, headers } = call.cursorPage(wanted, "cursor");
      return { json: `[${items.map(deliveryText).join(",")}]`, headers };
    },
  },
  "POST /app/hook/deliveries/{delivery_id}/attempts": {
    credential: "jwt",
    answer(call) {
      const { deliveries } = call.world;
      deliveries.redeliver(
        deliveries.list().find(({ id }) => String(id) === call.param("delivery_id")) ?? missing("delivery"),
      );
      return { status: 202, body: {} };
    },
  },
  "GET /user/installations"(call) {
    const { world, caller } = call;
    if (caller.kind !== "user" || !caller.viaApp) {
      throw new Refusal(403, "You must authenticate with an access token authorized to a GitHub App.");
    }
    const all = [...world.installations.values()].filter((each) =>
      reposOf(each).some((repo) => accessOf(repo, caller.user) !== "none"),
    );
    return call.countedList("installations", all, installationJson);
  },
  "DELETE /applications/{client_id}/token": {
    credential: "none",
    answer(call) {
      const { world, caller } = call;
      const { access_token: token } = call.body(z.object({ access_token: z.string() }));
      const holder = world.tokens.get(token);
      const own = caller.kind === "client" && call.param("client_id") === world.clientId;
      if (!own || holder?.kind !== "user" || !holder.viaApp) missing("token");
      world.tokens.delete(token);
      return { status: 204 };
    },
  },
  "POST /app-manifests/{code}/conversions": {
    credential: "none",
    answer(call) {
      const { world } = call;
      const pending = world.manifestCodes.get(call.param("code"));
      if (!pending || pending.expiresAt <= world.clock()) missing("code");
      world.manifestCodes.delete(call.param("code"));
      pending.register();
      const secrets = {
        client_secret: world.clientSecret,
        webhook_secret: world.webhookSecret,
        pem: appKeys().privateKey,
      };
      return { status: 201, body: { ...appJson(world, world.app), ...secrets } };
    },
  },
};

function hookJson({ deliveries }: World) {
  return { content_type: "json", insecure_ssl: "0", secret: "********", url: deliveries.urls[0] ?? missing("webhook") };
}

function installationIn(call: Call): Installation {
  return call.world.installations.get(Number(call.param("installation_id"))) ?? missing("installation");
}

function succeeded({ statusCode }: Delivery): boolean {
  return statusCode >= 200 && statusCode < 300;
}

function deliveryText(delivery: Delivery): string {
  const { id, message, statusCode } = delivery;
  const rest = JSON.stringify({
    guid: message.guid,
    delivered_at: iso(delivery.at),
    redelivery: delivery.redelivery,
    duration: 0.01,
    status: succeeded(delivery)
      ? "OK"
      : statusCode
        ? `Invalid HTTP Response: ${statusCode}`
        : "failed to connect to host",
    status_code: statusCode,
    event: message.event,
    action: message.action,
    installation_id: message.installationId,
    repository_id: message.repositoryId,
    throttled_at: null,
  });
  return `{"id":${id},${rest.slice(1)}`;
}
