/** A bar that fills. One with a limit turns amber at 80%, and red when it is full. */
export function Meter({ label, percent, limit }: { label: string; percent: number; limit?: boolean }) {
  const tone = limit && percent >= 80 ? (percent >= 100 ? "bad" : "warn") : "";
  const shown = Math.min(percent, 100);
  return (
    <span className={`meter ${tone}`} role="progressbar" aria-label={label} aria-valuenow={Math.round(shown)}>
      <span style={{ width: `${shown}%` }} />
    </span>
  );
}
