import type { WebhookRoute } from "../../platform/webhooks/route.js";
import { CARD_ROUTES } from "../../sources/cards/webhooks.js";
import { FREEZE_ROUTES } from "../../sources/freezes/webhooks.js";
import { SOURCES } from "../../sources/index.js";
import { ROLE_ROUTES } from "../../sources/roles/webhooks.js";
import { DEPLOYMENT_ROUTES } from "../../subjects/deployment/webhooks.js";
import { EMERGENCY_ROUTES } from "../../subjects/emergency/webhooks.js";
import { INSTALLATION_ROUTES } from "../../subjects/installation/webhooks.js";
import { FRICTION_ROUTES } from "../../subjects/learning/webhooks.js";
import { QUEUE_ROUTES } from "../../subjects/merge-queue/webhooks.js";
import { PROPOSAL_ROUTES } from "../../subjects/proposal/webhooks.js";
import { PULL_REQUEST_ROUTES } from "../../subjects/pull-request/webhooks.js";
import { PUSH_ROUTES } from "../../subjects/push/webhooks.js";
import { RULESET_ROUTES } from "../../subjects/ruleset/webhooks.js";

const ROUTES: readonly WebhookRoute[] = [
  ...SOURCES.flatMap(({ routes = [] }) => routes),
  ...ROLE_ROUTES,
  ...CARD_ROUTES,
  ...INSTALLATION_ROUTES,
  ...RULESET_ROUTES,
  ...PULL_REQUEST_ROUTES,
  ...PUSH_ROUTES,
  ...QUEUE_ROUTES,
  ...DEPLOYMENT_ROUTES,
  ...EMERGENCY_ROUTES,
  ...PROPOSAL_ROUTES,
  ...FREEZE_ROUTES,
  ...FRICTION_ROUTES,
];

/** The events that some route follows. */
export const ROUTED_EVENTS = new Set(ROUTES.flatMap(({ events }) => events.map((name) => name.replace(/\..*/, ""))));

export const routesFor = (event: string, action: string | undefined) =>
  ROUTES.filter(({ events }) => events.includes(event) || events.includes(`${event}.${action}`));
