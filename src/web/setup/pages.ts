import { createHash } from "node:crypto";
import { html, raw } from "hono/html";
import type { Registration } from "../../app/registration.js";
import type { Faults, TypedForm } from "./form.js";

const STYLE = `
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
main { max-width: 38rem; margin: 3rem auto; padding: 0 1rem; }
fieldset { border: 0; margin: 0; padding: 0; }
label { display: block; }
legend, .field > label { font-weight: 600; padding: 0; }
.field, fieldset { margin-block: 1.25rem; }
input[type="text"], input[type="url"] { box-sizing: border-box; width: 100%; padding: .45rem; font: inherit; }
small { display: block; opacity: .8; }
.fault { color: light-dark(#b3261e, #ffb4ab); font-weight: 600; opacity: 1; }
button { padding: .55rem 1.1rem; font: inherit; font-weight: 600; }
dt { font-weight: 600; }
dd { margin: 0 0 .75rem; overflow-wrap: anywhere; }
`;

export const STYLE_SOURCE = `'sha256-${createHash("sha256").update(STYLE).digest("base64")}'`;

type Html = ReturnType<typeof html>;

function page(title: string, content: Html): Html {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${raw(STYLE)}</style>
</head>
<body><main><h1>${title}</h1>${content}</main></body>
</html>`;
}

export function noticePage(title: string, says: string): Html {
  return page(title, html`<p>${says}</p>`);
}

export function formPage(token: string, form: TypedForm, faults: Faults, needsUrl: boolean): Html {
  const field = (name: "organization" | "name" | "url", label: string, hint: string) => html`
<div class="field">
<label for="${name}">${label}</label>
<input id="${name}" name="${name}" type="${name === "url" ? "url" : "text"}" value="${form[name]}"
 aria-describedby="${name}-hint" aria-invalid="${String(name in faults)}">
<small id="${name}-hint" class="${name in faults ? "fault" : ""}">${faults[name] ?? hint}</small>
</div>`;
  const owner = (value: TypedForm["owner"], label: string) =>
    html`<label><input type="radio" name="owner" value="${value}" ${form.owner === value ? "checked" : ""}> ${label}</label>`;

  return page(
    "Set up Relic",
    html`
<p>This registers a private GitHub App for this server. You confirm it on GitHub, and then choose its repositories.</p>
<form method="post" action="setup">
<input type="hidden" name="token" value="${token}">
<fieldset>
<legend>Whose repositories will it govern?</legend>
${owner("organization", "An organization's")}
${owner("personal", "My personal account's")}
</fieldset>
${field("organization", "Organization", "Its login. You must be one of its owners. A personal account needs none.")}
${field("name", "App name", "It must be unique on GitHub, so add your organization's name.")}
${needsUrl ? field("url", "Public URL", "Where GitHub can reach this server, such as https://relic.example.com.") : ""}
<fieldset>
<legend>Rulesets</legend>
<label><input type="checkbox" name="without_administration" ${form.without_administration ? "checked" : ""}>
Leave out the administration permission</label>
<small>Relic uses it only to keep the rulesets that make its check required. Without it, you require the check yourself.</small>
</fieldset>
<button>Review</button>
</form>`,
  );
}

export function reviewPage({ url, manifest }: ReturnType<Registration["begin"]>, webhookUrl: string): Html {
  const permissions = Object.entries(manifest.default_permissions).map(([name, level]) => `${name}: ${level}`);
  return page(
    "Create the App on GitHub",
    html`
<dl>
<dt>Name</dt><dd>${manifest.name}</dd>
<dt>Webhooks go to</dt><dd>${webhookUrl}</dd>
<dt>Permissions</dt><dd>${permissions.join(", ")}</dd>
<dt>Events</dt><dd>${manifest.default_events.join(", ")}</dd>
</dl>
<form method="post" action="${url}">
<input type="hidden" name="manifest" value="${JSON.stringify(manifest)}">
<button>Continue to GitHub</button>
</form>`,
  );
}
