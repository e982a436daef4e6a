import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { secureHeaders } from "hono/secure-headers";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { MAX_BODY_BYTES, Refusal } from "../../../operations/api/operations.js";
import { auditedAccounts, auditReader } from "../../../operations/audit/readers.js";
import type { SignIn } from "../../../operations/dashboard/sign-in.js";
import { refusalFor } from "../../../operations/member/refusals.js";
import { NotAMember, notFound, type Viewer, type Viewers } from "../../../operations/member/viewer.js";
import type { Scope } from "../../../platform/scope.js";
import { CALLBACK_PATH, linksFor, withQuery } from "./links.js";
import type { View } from "./page.js";
import { AccountChooser, ErrorNotice, MembersOnly, SignInPrompt } from "./pages/access.js";
import { AUDIT_PAGES } from "./pages/audit.js";
import { PAGES } from "./pages/index.js";
import { type Frame, render } from "./parts/layout.js";
import { type Session, SessionCookies } from "./session.js";
import { STYLE_SOURCE } from "./style.js";

/** Both are undefined until Relic is set up. */
interface Host {
  readonly signIn?: SignIn | undefined;
  readonly viewers?: Viewers | undefined;
}

interface RouteContext {
  context: Context;
  signIn: SignIn;
  viewers: Viewers;
  cookies: SessionCookies;
  form: Record<string, string>;
  /** Filled in step by step, so that an error page has as much of the navigation as is known by then. */
  frame: Frame;
}

// URL encoding turns one byte into up to three.
const MAX_FORM_BYTES = 3 * MAX_BODY_BYTES;

const securityHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    styleSrc: [STYLE_SOURCE],
    imgSrc: ["data:"],
    formAction: ["'self'"],
    baseUri: ["'none'"],
    frameAncestors: ["'none'"],
  },
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
});

const withinLimit = bodyLimit({
  maxSize: MAX_FORM_BYTES,
  onError: (context) => {
    // The rest of the body is never read, so the connection cannot be used again.
    context.header("connection", "close");
    const refusal = new Refusal(413, "A protocol has a limit of 256 KB. Go back, and shorten it.");
    const content = <ErrorNotice refusal={refusal} />;
    return show(context, { root: "" }, { title: "This is too long", content, status: 413 });
  },
});

const show = (context: Context, frame: Frame, view: View) =>
  context.html(render(frame, view), (view.status ?? 200) as ContentfulStatusCode);

function signInUrl({ base }: SessionCookies, { req }: Context): string {
  const { pathname, search } = new URL(req.url);
  const next = req.method === "GET" ? pathname + search : pathname.replace(/\/votes$/, "");
  return withQuery(`${base}/sign-in`, { next: next.startsWith("/accounts") ? next : undefined });
}

function requireSession({ context, cookies, frame: { session }, form }: RouteContext): Session {
  if (!session) throw new Refusal(401, "Sign in to see this page.");
  if (context.req.method === "POST") cookies.requireOwnForm(session, form);
  return session;
}

const SIGNED_IN = { signedIn: true };

/** Gives a page its account's navigation, once the visitor is known to have a right there. */
function enter(frame: Frame, { account, clock, webUrl }: Scope, onlyAudit = false) {
  const links = linksFor(frame.root, account.login, webUrl);
  frame.account = { login: account.login, links, now: clock.now(), onlyAudit };
  return links;
}

/** The accounts whose installations the visitor can see or, with none, those that they may audit. */
async function accountsOf({ signIn, viewers }: RouteContext, token: string): Promise<string[]> {
  const seen = await signIn.accountsOf(token);
  return seen.length > 0 ? seen : auditedAccounts(viewers, token);
}

export function dashboardRoutes(host: Host, onError?: (error: Error) => void): Hono {
  const app = new Hono();

  function refusalOf(error: unknown): Refusal {
    try {
      return refusalFor(error);
    } catch {
      onError?.(error as Error);
      return new Refusal(500, "Relic could not make this page, and has logged why. Try again in a moment.");
    }
  }

  function on(route: string, answer: (request: RouteContext) => Promise<View | Response>): void {
    const [method = "", path = ""] = route.split(" ");
    app.on(method, path, securityHeaders, withinLimit, async (context) => {
      context.header("cache-control", "no-store");
      const { signIn, viewers } = host;
      const frame: Frame = { root: "" };
      const form = method === "POST" ? Object.fromEntries(new URLSearchParams(await context.req.text())) : {};
      let cookies: SessionCookies | undefined;
      try {
        if (!signIn || !viewers) throw new Refusal(503, "Relic is not set up yet. Open the link that it printed.");
        cookies = new SessionCookies(context, signIn);
        Object.assign(frame, { root: cookies.root, session: await cookies.session() });
        const view = await answer({ context, signIn, viewers, cookies, form, frame });
        return "content" in view ? show(context, frame, view) : view;
      } catch (error) {
        const refusal = refusalOf(error);
        const { status, retryAfterSeconds } = refusal;
        if (retryAfterSeconds) context.header("retry-after", String(retryAfterSeconds));
        const unsent = cookies?.isSameOrigin ? form.text : undefined;
        const url = cookies && signInUrl(cookies, context);
        if (status === 401 && url) {
          if (frame.session) cookies?.forget("session");
          const content = <SignInPrompt url={url} unsent={unsent} />;
          return show(context, { root: frame.root }, { title: "Sign in", content, status });
        }
        if (refusal instanceof NotAMember && signIn) {
          const content = <MembersOnly refusal={refusal} webUrl={signIn.webUrl} unsent={unsent} />;
          return show(context, frame, { title: "For members only", content, status });
        }
        const content = <ErrorNotice refusal={refusal} signInUrl={frame.session ? undefined : url} unsent={unsent} />;
        return show(context, frame, { title: status === 404 ? "Not found" : "That did not work", content, status });
      }
    });
  }

  const chooser = (logins: string[]) => ({ title: "Accounts", content: <AccountChooser logins={logins} /> });

  on("GET /", async (request) => {
    const { context, signIn, cookies, frame } = request;
    if (!frame.session) return { title: "Sign in", content: <SignInPrompt url={signInUrl(cookies, context)} /> };
    const [only, ...more] = await accountsOf(request, frame.session.token);
    if (only && more.length === 0) return context.redirect(linksFor(frame.root, only, signIn.webUrl).page(""));
    return chooser(only ? [only, ...more] : []);
  });
  on("GET /accounts", async (request) => chooser(await accountsOf(request, requireSession(request).token)));
  on("GET /sign-in", async ({ context, cookies }) => context.redirect(await cookies.begin(context.req.query("next"))));
  on(`GET ${CALLBACK_PATH}`, async ({ context, cookies }) =>
    context.redirect(await cookies.finish(context.req.query())),
  );
  on("POST /sign-out", async (request) => {
    // After a second click, or in another tab, the session has ended already.
    if (request.frame.session) await request.cookies.signOut(requireSession(request));
    // Even under `no-store`, Chromium can keep a page in memory and show it on Back.
    request.context.header("clear-site-data", '"cache"');
    return request.context.redirect(`${request.frame.root}/`, 303);
  });

  /** The account that a path names, and the page's parameters. A filter that is left empty is not set. */
  async function target(request: RouteContext) {
    const { context, signIn, form } = request;
    const { account: named = "", ...pathParams } = context.req.param() as Record<string, string>;
    const { token } = requireSession(request);
    if (!/^[\w.-]{1,100}$/.test(named)) throw notFound("account");
    const query = Object.fromEntries(Object.entries(context.req.query()).filter(([, value]) => value.trim()));
    return { token, login: await signIn.presentLogin(named), params: { ...query, ...form, ...pathParams } };
  }

  for (const [path, page] of Object.entries(AUDIT_PAGES)) {
    on(`GET /accounts/:account${path}`, async (request) => {
      const { token, login, params } = await target(request);
      const reader = await auditReader(request.viewers, token, login, SIGNED_IN);
      const links = enter(request.frame, reader.scope, !reader.isMember);
      return page({ context: request.context, reader, links, params });
    });
  }

  const missing = () => Promise.reject(notFound("page"));
  for (const [route, page] of [...Object.entries(PAGES), ["GET /*", missing] as const]) {
    on(route.replace(" ", " /accounts/:account").replace(/\/$/, ""), async (request) => {
      const { context, viewers, frame } = request;
      const { token, login, params } = await target(request);
      let viewer: Viewer;
      try {
        viewer = await viewers.authenticate(token, login, SIGNED_IN);
      } catch (error) {
        // An auditor who is no member starts at the audit.
        if (route !== "GET /" || !(error instanceof Refusal && [403, 404].includes(error.status))) throw error;
        return context.redirect(
          enter(frame, (await auditReader(viewers, token, login, SIGNED_IN)).scope).page("audit"),
        );
      }
      return page({ context, viewer, links: enter(frame, viewer.scope), account: viewer.scope.account.login, params });
    });
  }
  return app;
}
