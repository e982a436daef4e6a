import { html, raw } from "hono/html";
import { createContext, useContext } from "hono/jsx";
import type { Links } from "../links.js";
import type { View } from "../page.js";
import type { Session } from "../session.js";
import { STYLE } from "../style.js";

/** What the header and the links of a page need. `account` is set only once the visitor is known to be a member. */
export interface Frame {
  root: string;
  session?: Session | undefined;
  account?: { login: string; links: Links; now: number; onlyAudit?: boolean };
}

const SECTIONS = {
  "": "Overview",
  pulls: "Pull requests",
  claims: "Claims",
  protocols: "Protocols",
  proposals: "Proposals",
  friction: "Friction",
  workbench: "Workbench",
  ledger: "Ledger",
  audit: "Audit",
};

const LOGO = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" aria-hidden="true"><rect width="24" height="24" rx="6" fill="#0f7477"/><path d="M7 18v-7a5 5 0 0 1 10 0v7M12 11v7" fill="none" stroke="#fff" stroke-width="2.2" stroke-linecap="round"/></svg>`;

const FrameContext = createContext<Frame>({ root: "" });

export const useFrame = () => useContext(FrameContext);

export function useAccount() {
  const { account } = useFrame();
  if (!account) throw new Error("This is part of an account's page.");
  return account;
}

/** Goes in every form that is posted. */
export const Csrf = () => <input type="hidden" name="csrf" value={useFrame().session?.csrf} />;

function Header({ section }: Pick<View, "section">) {
  const { root, session, account } = useFrame();
  return (
    <header class="top">
      <div class="bar">
        <a class="brand" href={`${root}/`}>
          {raw(LOGO)}Relic
        </a>
        {account && (
          <a class="account" href={`${root}/accounts`} title="Choose another account">
            {account.login}
          </a>
        )}
        {session && (
          <form method="post" action={`${root}/sign-out`}>
            <Csrf />
            <span>{session.login}</span>
            <button type="submit">Sign out</button>
          </form>
        )}
      </div>
      {account && (
        <nav class="tabs" aria-label="Sections">
          {Object.entries(account.onlyAudit ? { audit: SECTIONS.audit } : SECTIONS).map(([path, name]) => (
            <a href={account.links.page(path)} aria-current={path === section ? "page" : undefined}>
              {name}
            </a>
          ))}
        </nav>
      )}
    </header>
  );
}

export function render(frame: Frame, { title, section, content }: View) {
  const body = (
    <FrameContext.Provider value={frame}>
      <Header section={section} />
      <main id="main">{content}</main>
    </FrameContext.Provider>
  );
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${[title, frame.account?.login, "Relic"].filter(Boolean).join(" · ")}</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(LOGO)}">
<style>${raw(STYLE)}</style>
</head>
<body><a class="skip" href="#main">Skip to the content</a>${body}</body>
</html>`;
}
