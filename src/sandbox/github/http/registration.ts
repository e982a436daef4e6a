import { randomBytes } from "node:crypto";
import { type Context, Hono } from "hono";
import { z } from "zod";
import type { Account } from "../world/model.js";
import { slugOf, type World } from "../world/world.js";

const CODE_LIFE_MS = 3_600_000;

const manifestSchema = z.object({
  name: z
    .string()
    .max(34)
    .regex(/[a-z\d]/i)
    .optional(),
  url: z.url(),
  hook_attributes: z.object({ url: z.url(), active: z.boolean().default(true) }).optional(),
  redirect_url: z.url(),
  callback_urls: z.array(z.url()).max(10).default([]),
  default_events: z.array(z.string()).default([]),
  default_permissions: z.record(z.string(), z.enum(["read", "write"])).default({}),
});

/** The pages of the manifest flow. They answer as if the person had pressed "Create GitHub App" at once. */
export function registrationPages(world: World): Hono {
  async function submit(context: Context, owner: Account | undefined): Promise<Response> {
    const form = await context.req.parseBody();
    const parsed = manifestSchema.safeParse(readJson(form.manifest));
    if (!parsed.success) return context.text(`Invalid GitHub App configuration\n${z.prettifyError(parsed.error)}`, 422);
    const code = randomBytes(20).toString("hex");
    const register = () => registerApp(world, parsed.data, owner);
    world.manifestCodes.set(code, { expiresAt: world.clock() + CODE_LIFE_MS, register });
    const back = new URL(parsed.data.redirect_url);
    back.searchParams.set("code", code);
    const state = context.req.query("state") ?? form.state;
    if (typeof state === "string") back.searchParams.set("state", state);
    return context.redirect(back.href);
  }

  return new Hono()
    .post("/settings/apps/new", (context) => submit(context, undefined))
    .post("/organizations/:org/settings/apps/new", (context) => {
      const org = world.accounts.get(context.req.param("org").toLowerCase());
      return org?.kind === "Organization" ? submit(context, org) : context.notFound();
    });
}

/** A sandbox has one App, which takes on the manifest and keeps its id and secrets. */
function registerApp(world: World, manifest: z.infer<typeof manifestSchema>, owner: Account | undefined): void {
  const { app } = world;
  world.accounts.delete(app.bot.login);
  app.name = manifest.name ?? app.name;
  app.slug = slugOf(app.name);
  app.bot.login = `${app.slug}[bot]`;
  world.accounts.set(app.bot.login, app.bot);
  app.owner = owner;
  world.callbackUrls = manifest.callback_urls;
  app.permissions = { metadata: "read", ...manifest.default_permissions };
  app.events = manifest.default_events;
  world.deliveries.urls = manifest.hook_attributes?.active ? [manifest.hook_attributes.url] : [];
}

function readJson(field: unknown): unknown {
  try {
    return JSON.parse(String(field));
  } catch {
    return undefined;
  }
}
