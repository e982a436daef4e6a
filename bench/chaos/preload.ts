// Loaded into each `relic serve` with --import. Request timeouts and heartbeats stay on the real clock.
import { systemClock } from "../../src/store/clock.js";
import { type Pace, timeAt } from "./pace.js";

const pace: Pace = JSON.parse(process.env.CHAOS_PACE ?? "");
const { setTimeout } = systemClock;
systemClock.now = () => timeAt(pace);
systemClock.setTimeout = (callback, ms) => setTimeout(callback, Math.ceil(ms / pace.speed) + 1);
