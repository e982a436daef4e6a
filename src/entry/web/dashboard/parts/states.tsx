import type { PropsWithChildren } from "hono/jsx";
import { Paragraph } from "./text.js";

export type Tone = "good" | "wait" | "bad" | "info" | "calm";

const TONES: Record<Tone, string[]> = {
  good: ["met", "ready", "adopted", "adoption", "sustained", "evidenced"],
  wait: ["missing", "hold", "held", "idle", "conflicting", "emergency", "due"],
  bad: ["contrary", "failing", "invalid", "rejected", "rejection", "harmful", "unfillable", "bypass", "overdue"],
  info: ["waived", "waiver", "checking", "review", "merged", "proposal", "vote", "amendment", "revision"],
  calm: [],
};

const NAMES: Record<string, string> = {
  review: "in review",
  block: "blocks",
  advise: "advises",
  gone: "no longer applies",
  contrary: "failed",
  emergency_review: "emergency review",
};

const ICONS: Record<Tone, string> = {
  good: "m6.2 10.3 2.6 2.6 5-5.6",
  wait: "M10 5.8V10l2.8 1.8",
  bad: "m7 7 6 6m0-6-6 6",
  info: "M6.5 10h7",
  calm: "M6.5 10h7",
};

export const toneOf = (state: string) =>
  (Object.keys(TONES) as Tone[]).find((tone) => TONES[tone].includes(state)) ?? "calm";

export const Badge = ({ state }: { state: string }) => (
  <span class={`badge ${toneOf(state)}`}>{NAMES[state] ?? state}</span>
);

/** The icon has a shape and a label, so the state does not depend on color alone. */
export const WithStateIcon = ({ state, children }: PropsWithChildren<{ state: string }>) => (
  <div class="marked">
    <svg class={`mark ${toneOf(state)}`} viewBox="0 0 20 20" role="img" aria-label={NAMES[state] ?? state}>
      <circle cx="10" cy="10" r="9" />
      <path d={ICONS[toneOf(state)]} />
    </svg>
    <div class="stack">{children}</div>
  </div>
);

export const Banner = ({ tone, children }: PropsWithChildren<{ tone: Tone }>) => (
  <div class={`banner stack tight ${tone}`}>{children}</div>
);

/** A banner of one paragraph. */
export const Notice = ({ tone, children }: PropsWithChildren<{ tone: Tone }>) => (
  <Banner tone={tone}>
    <p>{children}</p>
  </Banner>
);

/** A paragraph for each message. They are Markdown. */
export const MessageBanner = ({ tone, title, messages }: { tone: Tone; title?: string; messages: string[] }) => (
  <Banner tone={tone}>
    {title && <strong>{title}</strong>}
    {messages.map((text) => (
      <Paragraph text={text} />
    ))}
  </Banner>
);
