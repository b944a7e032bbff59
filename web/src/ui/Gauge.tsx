/** A small ring that fills, and turns amber at 80%. */
export function Gauge({ label, percent, detail }: { label: string; percent: number; detail?: string }) {
  return (
    <span className={percent >= 80 ? "gauge figure warn" : "gauge figure"} title={detail}>
      <svg viewBox="0 0 14 14" fill="none" stroke="currentColor" strokeWidth="2" aria-hidden="true">
        <circle cx="7" cy="7" r="5" opacity="0.25" />
        <circle cx="7" cy="7" r="5" pathLength="100" strokeDasharray={`${percent} 100`} />
      </svg>
      {Math.round(percent)}% {label}
    </span>
  );
}
