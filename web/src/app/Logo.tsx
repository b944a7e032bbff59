/** Three lanes of work, on a 32-unit square. The tab's icon draws the same path. */
export const LANES = "M9 10h9M9 16h14M9 22h6";

export function Logo() {
  return (
    <svg className="logo" viewBox="0 0 32 32" aria-hidden="true">
      <rect width="32" height="32" rx="8" fill="var(--accent-fill)" />
      <path d={LANES} stroke="var(--on-fill)" strokeWidth="3" strokeLinecap="round" />
    </svg>
  );
}
