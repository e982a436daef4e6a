import { z } from "zod";
import { isLoopback } from "../../app/settings.js";

const URL_ADVICE = "Write the address at which GitHub can reach this server, such as https://relic.example.com.";
const NAME_ADVICE = "Write a name of 1 to 34 characters.";

export interface Surroundings {
  /** Where GitHub's own pages are. */
  webUrl: string;
  /** With a proxy, GitHub needs no address of this server. */
  webhookProxyUrl: string | undefined;
}

/** The form as it was typed, to show it again. */
export const typedForm = z.object({
  owner: z.enum(["organization", "personal"]).catch("organization"),
  organization: z.string().trim().catch(""),
  name: z.string().trim().catch(""),
  url: z.string().trim().catch(""),
  without_administration: z.string().optional().catch(undefined),
});

export type TypedForm = z.output<typeof typedForm>;
export type Faults = Partial<Record<keyof TypedForm, string>>;

export function faultsOf(form: TypedForm, { webUrl, webhookProxyUrl }: Surroundings): Faults {
  const faults: Faults = {};
  if (form.owner === "organization" && !/^@?[a-z\d][\w-]{0,38}$/i.test(form.organization)) {
    faults.organization = "Write the organization's login, as it stands in its URL on GitHub.";
  }
  if (!/^\P{Cc}{1,34}$/u.test(form.name)) faults.name = NAME_ADVICE;
  if (webhookProxyUrl) return faults;

  const url = URL.canParse(form.url) ? new URL(form.url) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    faults.url = URL_ADVICE;
  } else if (isLoopback(url.hostname) && !isLoopback(new URL(webUrl).hostname)) {
    faults.url = "GitHub cannot reach this address. Write a public one, or restart Relic with WEBHOOK_PROXY_URL set.";
  }
  return faults;
}
