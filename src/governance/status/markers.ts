export const STATUS_MARKER = "<!-- relic:status -->";

export const replyMarker = (personId: number) => `<!-- relic:reply ${personId} -->`;
