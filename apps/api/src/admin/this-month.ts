/** The charges that count against a monthly cap. */
export function thisMonth() {
  const now = new Date();
  return { createdAt: { gte: new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth())) } };
}
