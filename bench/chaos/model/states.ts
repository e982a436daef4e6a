/** From the laxest to the strictest. */
const STATES = ["success", "in_progress", "action_required", "failure"] as const;
export type State = (typeof STATES)[number];

export function strictest(states: State[]): State {
  return STATES[Math.max(0, ...states.map((state) => STATES.indexOf(state)))] as State;
}

/** Every state from the laxest reading of a case to the strictest. */
export function statesAllowed(judge: (lean: "lax" | "strict") => State): State[] {
  return STATES.slice(STATES.indexOf(judge("lax")), STATES.indexOf(judge("strict")) + 1);
}
