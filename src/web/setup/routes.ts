import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { secureHeaders } from "hono/secure-headers";
import type { Credentials } from "../../app/credentials.js";
import type { Registration } from "../../app/registration.js";
import { CALLBACK_PATH } from "../dashboard/links.js";
import { isSecret, newSecret } from "../secret.js";
import { WEBHOOK_PATH } from "../server.js";
import { faultsOf, type Surroundings, type TypedForm, typedForm } from "./form.js";
import { formPage, noticePage, reviewPage, STYLE_SOURCE } from "./pages.js";

const MOST_FORM_BYTES = 16 * 1024;

export interface SetupOptions extends Surroundings {
  registration: Registration;
  /** `RELIC_URL`, which wins over the address in the form. */
  publicUrl?: string | undefined;
  /** The browser goes on to the install page once this resolves. */
  onRegistered(app: Credentials & { installUrl: string }): Promise<void>;
}

/** The manifest flow. Only whoever is given `path` can use it, and only until an App has been registered. */
export function setupRoutes(options: SetupOptions): { pages: Hono; path: string } {
  const { registration, webhookProxyUrl } = options;
  const token = newSecret();
  // GitHub sees the state and keeps it in URLs, so it is not the token.
  const state = newSecret();
  let stage: "open" | "finishing" | "done" = "open";
  let publicUrl: string | undefined;

  const pages = new Hono();
  const guarded = secureHeaders({
    contentSecurityPolicy: {
      defaultSrc: ["'none'"],
      styleSrc: [STYLE_SOURCE],
      formAction: ["'self'", options.webUrl],
      baseUri: ["'none'"],
      frameAncestors: ["'none'"],
    },
    referrerPolicy: "no-referrer",
    strictTransportSecurity: false,
    xFrameOptions: "DENY",
  });
  pages.use("/setup/*", guarded, bodyLimit({ maxSize: MOST_FORM_BYTES, onError: tooLarge }), async (context, next) => {
    context.header("Cache-Control", "no-store");
    if (stage !== "done") return next();
    return context.html(noticePage("Relic is set up", "This link has been used."), 410);
  });

  pages.get("/", async (context, next) =>
    stage === "done" ? next() : context.text("Relic is not set up. Open the link that it printed.\n"),
  );

  pages.get("/setup", (context) => {
    if (!isSecret(context.req.query("token"), token)) return refuse(context);
    const blank = typedForm.parse({ name: registration.defaultName, url: options.publicUrl });
    return context.html(formPage(token, blank, {}, !webhookProxyUrl));
  });

  pages.post("/setup", async (context) => {
    const posted = Object.fromEntries(new URLSearchParams(await context.req.text()));
    if (!isSecret(posted.token, token)) return refuse(context);
    const form = typedForm.parse(posted);
    const faults = faultsOf(form, options);
    if (Object.keys(faults).length > 0) return context.html(formPage(token, form, faults, !webhookProxyUrl), 422);

    const organization = form.owner === "organization" ? form.organization.replace(/^@/, "") : undefined;
    publicUrl = webhookProxyUrl ? undefined : baseOf(form);
    const webhookUrl = webhookProxyUrl ?? `${publicUrl}${WEBHOOK_PATH}`;
    const { url, manifest } = registration.begin({
      organization,
      name: form.name,
      // An App's page shows its homepage, and whoever knows a proxy's URL can read the webhooks.
      homepageUrl: publicUrl ?? `${options.webUrl}/${organization ?? ""}`,
      webhookUrl,
      redirectUrl: `${browserBase(context, publicUrl)}/setup/done`,
      callbackUrls: [`${options.publicUrl ?? publicUrl ?? browserBase(context, undefined)}${CALLBACK_PATH}`],
      administration: form.without_administration === undefined,
    });
    return context.html(reviewPage({ url: `${url}?state=${state}`, manifest }, webhookUrl));
  });

  pages.get("/setup/done", async (context) => {
    if (!isSecret(context.req.query("state"), state)) return refuse(context);
    const code = context.req.query("code") ?? "";
    if (!/^[\w-]{1,200}$/.test(code)) {
      return context.html(noticePage("GitHub sent no code", "Start again from the link that Relic printed."), 400);
    }
    if (stage === "finishing") return context.html(noticePage("Relic is starting", "Watch its terminal."), 409);
    stage = "finishing";
    try {
      const app = await registration.finish(code, publicUrl);
      await options.onRegistered(app);
      stage = "done";
      return context.redirect(app.installUrl);
    } catch (error) {
      stage = "open";
      const advice = "Reload this page to try again, or start again from the link that Relic printed.";
      return context.html(noticePage("Setup did not finish", `${(error as Error).message} ${advice}`), 502);
    }
  });

  return { pages, path: `/setup?token=${token}` };
}

function refuse(context: Context) {
  return context.html(noticePage("This is not the setup link", "Open the link that Relic printed at its start."), 403);
}

function tooLarge(context: Context) {
  return context.html(noticePage("This form is too large", "The limit is 16 KB."), 413);
}

function baseOf({ url }: TypedForm): string {
  const { origin, pathname } = new URL(url);
  return `${origin}${pathname.replace(WEBHOOK_PATH, "").replace(/\/+$/, "")}`;
}

/** The operator may have come through the public URL or through a tunnel, and GitHub must send them back that way. */
function browserBase(context: Context, publicUrl: string | undefined): string {
  const { origin, host } = new URL(context.req.url);
  const asked = context.req.header("x-forwarded-host") ?? host;
  return publicUrl && new URL(publicUrl).host === asked ? publicUrl : origin;
}
