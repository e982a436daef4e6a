import type { Case } from "../case.js";
import type { Review } from "../snapshot.js";

/** Each reviewer's newest approval or change request, unless it was dismissed. In the order that they were given. */
export function standingReviews(subject: Case): Review[] {
  const inOrder = subject.pull.reviews.items.toSorted((a, b) => a.at - b.at || a.id - b.id);
  const newest = new Map(inOrder.map((review) => [review.by.id, review]));
  return inOrder.filter((review) => newest.get(review.by.id) === review && stands(subject, review));
}

function stands(subject: Case, { verdict, dismissedBy }: Review): boolean {
  if (dismissedBy === null) return true;
  return verdict === "changes_requested" && subject.contributed(dismissedBy) !== "no";
}

/** The standing change requests of those who hold a role, or may. */
export function objections(subject: Case, role: string): Review[] {
  return standingReviews(subject).filter(
    (review) => review.verdict === "changes_requested" && subject.holds(review.by, role) !== "no",
  );
}
